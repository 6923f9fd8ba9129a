"""`seamwatch track`."""

import time
from pathlib import Path

from seamwatch.v1.frames_pb2 import Detections, Stamp
from seamwatch.v1.tracks_pb2 import Observation
from seamwatch_cli.output_file import replacing
from seamwatch_cli.terminal import progress_bars, say
from seamwatch_ingest.mot_folder import MotDetections
from seamwatch_tracker.tracker import Tracker


def track(sequence: Path, out: Path) -> None:
    source, tracker = MotDetections(sequence), Tracker()
    width, height = source.info.width, source.info.height
    stamp = Stamp(frame_interval_us=source.timing.interval_us)
    last_id, cpu_seconds = 0, 0.0
    with replacing(out) as lines, progress_bars() as bars:
        for frame, piece in enumerate(bars.track(source.pieces(), source.frames, description="tracking"), 1):
            assert isinstance(piece.body, Detections)
            began = time.thread_time()
            observation = Observation(time_us=piece.pts_us, stamp=stamp, detections=piece.body)
            tracks = tracker.update(observation).tracks
            cpu_seconds += time.thread_time() - began
            for index, track_id in enumerate(tracks.ids):
                left, top, right, bottom = tracks.boxes[4 * index : 4 * index + 4]
                box = (
                    f"{left * width:.2f},{top * height:.2f},{(right - left) * width:.2f},{(bottom - top) * height:.2f}"
                )
                lines.write(f"{frame},{track_id},{box},1,-1,-1,-1\n")
                last_id = max(last_id, track_id)
    pace = f"{1000 * cpu_seconds / source.frames:.3f} ms of CPU time a frame"
    say(f"{last_id} tracks in {source.frames} frames, at {pace}, written to {out}")
