"""What the rules on the picture add to the CPU time a frame."""

import statistics
import tempfile
from pathlib import Path

import yaml

from benchmarks.common import (
    ALL_RULES,
    BELT_RULES,
    CALIBRATION,
    SEAMWATCH,
    folders,
    output_of,
    summary_in,
    use_one_core,
)

ROUNDS = 3


def main() -> None:
    use_one_core()
    camera = {"id": "belt", "source": str(folders()[0] / "belt-720p.mp4"), "calibration": CALIBRATION}
    runs: dict[str, list[dict[str, float]]] = {"three rules": [], "with belt, speed_advice and size": []}
    for _ in range(ROUNDS):
        for times, rules in zip(runs.values(), (BELT_RULES, ALL_RULES)):
            with tempfile.TemporaryDirectory() as out:
                (site := Path(out) / "site.yaml").write_text(yaml.safe_dump({"cameras": [{**camera, "rules": rules}]}))
                output_of(SEAMWATCH, "run", site, "--out", out, "--device", "cpu")
                times.append(summary_in(Path(out))["cpu_ms_a_frame"])
    for title, times in runs.items():
        print(title, {stage: round(statistics.median(run[stage] for run in times), 2) for stage in times[0]})


if __name__ == "__main__":
    main()
