"""`seamwatch run`."""

import time
from contextlib import nullcontext
from pathlib import Path

import cv2

from seamwatch.errors import SeamwatchError, describe
from seamwatch.site import Site
from seamwatch.times import now_us
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_cli.annotate import Annotator
from seamwatch_cli.one_process.channel import Channel, Tally, close_alarms, open_channel
from seamwatch_cli.one_process.live_api import serving_api
from seamwatch_cli.one_process.pipeline import Pipeline
from seamwatch_cli.one_process.results import Results, open_results
from seamwatch_cli.one_process.summary import announce, print_summary, write_summary
from seamwatch_cli.signals import stop_on_signals
from seamwatch_cli.terminal import complain, progress_bars
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.runtime import require_device
from seamwatch_storage.board import Board

INTERRUPTED = 130


def run(site: Site, out: Path, *, annotate: bool, replace: bool) -> int:
    """Return the exit status."""
    cv2.setNumThreads(0)  # The pictures are small, and cameras already run side by side.
    require_device(site.device)
    models = ModelStore(site.folder, site.device, site.threads)
    with open_results(out) as results:
        results.listeners.append(announce)
        channels, tallies = _open_channels(site, models, results, replace=replace)
        for channel in channels if annotate else []:
            channel.annotator = Annotator(out, channel.camera)
        board, live = Board(site.cameras), any(channel.is_live for channel in channels)
        board.recall(results.store.open_alarms())
        for camera, tally in tallies.items():
            if tally.fault:
                board.post(CameraStatus(camera=camera, quality=CameraStatus.QUALITY_FAULT, fault=tally.fault), now_us())
        pipeline = Pipeline(channels, models, results, site.batch_size)
        began, cpu_began = time.monotonic(), time.process_time()
        with serving_api(site, results.store, board) if live else nullcontext():
            _run_until_done(pipeline, channels, board if live else None)
        cpu_seconds = {**pipeline.stopwatch.seconds, "total": time.process_time() - cpu_began}
        summary = write_summary(results, tallies, time.monotonic() - began, cpu_seconds)
        if summary["frames"]:
            print_summary(summary, results)
    if any(tally.fault for tally in tallies.values()):
        return 1
    return 0 if all(channel.is_live or channel.tally.finished for channel in channels) else INTERRUPTED


def _open_channels(
    site: Site, models: ModelStore, results: Results, *, replace: bool
) -> tuple[list[Channel], dict[str, Tally]]:
    channels, tallies = [], {}
    for camera in site.cameras:
        try:
            channels.append(open_channel(site, camera, models, results, replace=replace))
            tallies[camera.id] = channels[-1].tally
        except (SeamwatchError, OSError) as error:
            tallies[camera.id] = Tally(fault=describe(error))
            complain(f"{camera.id}: {tallies[camera.id].fault}")
    for stored in results.store.progress() if channels else []:
        if not stored.recording and stored.camera not in tallies:
            close_alarms(stored, "camera_removed", results)
    return channels, tallies


def _run_until_done(pipeline: Pipeline, channels: list[Channel], board: Board | None) -> None:
    stop = stop_on_signals()
    with progress_bars() as bars:
        tasks = {c: bars.add_task(c.camera.id, total=c.expected_frames or None) for c in channels}

        def report(channel: Channel) -> None:
            bars.update(tasks[channel], completed=channel.tally.frames)
            if board:
                board.post(channel.status(), now_us())
            if channel.tally.fault:
                complain(f"{channel.camera.id}: {channel.tally.fault}")

        pipeline.run(stop, report)
