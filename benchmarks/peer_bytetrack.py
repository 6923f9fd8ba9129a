"""ByteTrack from the `trackers` package on one MOTChallenge sequence. Runs in the peers' environment.

Usage: peer_bytetrack.py SEQUENCE OUT.txt. Prints the CPU seconds spent in the tracker.
"""

import configparser
import sys
import time
from pathlib import Path

import numpy as np
from supervision import Detections
from trackers import ByteTrackTracker


def main(sequence: Path, out: Path) -> None:
    info = configparser.ConfigParser()
    info.read(sequence / "seqinfo.ini")
    rows = np.loadtxt(sequence / "det" / "det.txt", delimiter=",")
    tracker, spent = ByteTrackTracker(frame_rate=info.getfloat("Sequence", "frameRate")), 0.0
    with out.open("w") as lines:
        for frame in range(1, info.getint("Sequence", "seqLength") + 1):
            own = rows[rows[:, 0] == frame]
            detections = Detections(np.c_[own[:, 2:4], own[:, 2:4] + own[:, 4:6]], confidence=own[:, 6])
            began = time.thread_time()
            tracked = tracker.update(detections)
            spent += time.thread_time() - began
            for (left, top, right, bottom), track in zip(tracked.xyxy, tracked.tracker_id):
                if track >= 0:
                    lines.write(f"{frame},{track + 1},{left},{top},{right - left},{bottom - top},1,-1,-1,-1\n")
    print(spent)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
