"""`seamwatch track` beside ByteTrack on MOT17: accuracy, and CPU time in the tracker and in the whole process."""

import re
import tempfile
from pathlib import Path

from benchmarks.common import PEER_PYTHON, SEAMWATCH, children_cpu_seconds, folders, output_of, use_one_core
from seamwatch_ingest.mot_folder import read_info


def ours(sequence: Path, out: Path) -> float:
    printed = output_of(SEAMWATCH, "track", sequence, "--out", out)
    return float(re.findall(r"([\d.]+) ms", printed)[0]) * read_info(sequence).frames / 1000


def bytetrack(sequence: Path, out: Path) -> float:
    return float(output_of(PEER_PYTHON, Path(__file__).with_name("peer_bytetrack.py"), sequence, out))


def main() -> None:
    data, tools = folders()
    use_one_core()
    sequences = sorted(info.parent for info in (data / "mot17").glob("*/seqinfo.ini"))
    frames = sum(read_info(sequence).frames for sequence in sequences)
    for name, tracker in [("Seamwatch", ours), ("ByteTrack", bytetrack)]:
        with tempfile.TemporaryDirectory() as out:
            began = children_cpu_seconds()
            tracking = sum(tracker(sequence, Path(out, f"{sequence.name}.txt")) for sequence in sequences)
            whole = children_cpu_seconds() - began
            scores = output_of(PEER_PYTHON, tools / "score_mot.py", data / "mot17", out).strip()
        print(f"{name}: {scores}, {1000 * tracking / frames:.3f} ms a frame in the tracker, {whole:.1f} s in all")


if __name__ == "__main__":
    main()
