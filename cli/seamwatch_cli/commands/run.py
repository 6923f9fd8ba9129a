"""`seamwatch run`."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import cv2

from seamwatch.control_settings import Calendar
from seamwatch.errors import SeamwatchError, describe
from seamwatch.rule_states import doubt_rules, rules_on
from seamwatch.site import Site
from seamwatch.times import now_us
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_cli.annotate import Annotator
from seamwatch_cli.one_process.channel import Channel, Tally, close_alarms, open_channel
from seamwatch_cli.one_process.control_room import ControlRoom
from seamwatch_cli.one_process.pipeline import Pipeline
from seamwatch_cli.one_process.results import CALENDAR, Results, open_results
from seamwatch_cli.one_process.summary import announce, print_summary, write_summary
from seamwatch_cli.signals import stop_on_signals
from seamwatch_cli.terminal import complain, progress_bars
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.runtime import require_devices

INTERRUPTED = 130


def run(
    site: Site, out: Path, *, annotate: bool, replace: bool, on_console: Callable[[str], object] | None = None
) -> int:
    """Return the exit status."""
    cv2.setNumThreads(0)  # The pictures are small, and cameras already run side by side.
    require_devices(site)
    models = ModelStore.of(site)
    with open_results(out) as results:
        results.listeners.append(announce)
        (out / CALENDAR).write_text(site.model_dump_json(include=set(Calendar.model_fields)), encoding="utf-8")
        room = ControlRoom(site, results)
        channels, tallies = _open_channels(site, models, results, room, replace=replace)
        for channel in channels if annotate else []:
            channel.annotator = Annotator(out, channel.camera)
        live = any(channel.is_live for channel in channels)
        for camera, tally in tallies.items():
            if tally.fault:
                room.board.post(CameraStatus(camera=camera, quality="QUALITY_FAULT", fault=tally.fault), now_us())
        pipeline = Pipeline(channels, models, results, room.footage if site.evidence.enabled else None, site)
        began, cpu_began = time.monotonic(), time.process_time()
        with room.serving(on_console) if live else nullcontext():
            _run_until_done(pipeline, channels, room, live=live)
        room.collector.work(time.time(), finishing=True)
        cpu_seconds = {**pipeline.stopwatch.seconds, "total": time.process_time() - cpu_began}
        _note_rule_states(site, channels, tallies)
        summary = write_summary(results, tallies, time.monotonic() - began, cpu_seconds)
        if summary["frames"]:
            print_summary(summary, results)
    if any(tally.fault for tally in tallies.values()):
        return 1
    return 0 if all(channel.is_live or channel.tally.finished for channel in channels) else INTERRUPTED


def _open_channels(
    site: Site, models: ModelStore, results: Results, room: ControlRoom, *, replace: bool
) -> tuple[list[Channel], dict[str, Tally]]:
    channels, tallies = [], {}
    for camera in site.cameras:
        try:
            channels.append(open_channel(site, camera, models, results, room, replace=replace))
            tallies[camera.id] = channels[-1].tally
        except (SeamwatchError, OSError) as error:
            tallies[camera.id] = Tally(fault=describe(error))
            complain(f"{camera.id}: {tallies[camera.id].fault}")
    for stored in results.store.progress() if channels else []:
        if not stored.recording and stored.camera not in tallies:
            close_alarms(stored, "camera_removed", results)
    return channels, tallies


def _note_rule_states(site: Site, channels: list[Channel], tallies: dict[str, Tally]) -> None:
    statuses = {channel.camera.id: channel.status() for channel in channels}
    for camera in site.cameras:
        status = statuses.get(camera.id, CameraStatus())
        doubt_rules(status, rules_on(camera.rules))
        tallies[camera.id].rules = status.rules
    for channel in channels:
        channel.tally.unable = channel.rules.unable_seconds()


def _run_until_done(pipeline: Pipeline, channels: list[Channel], room: ControlRoom, *, live: bool) -> None:
    stop = stop_on_signals()
    with progress_bars() as bars:
        tasks = {c: bars.add_task(c.camera.id, total=c.expected_frames or None) for c in channels}

        def report(channel: Channel) -> None:
            bars.update(tasks[channel], completed=channel.tally.frames)
            if live:
                room.board.post(channel.status(), now_us())
            else:  # Recordings wait for their evidence, or they would run away from it.
                room.collector.work(time.time())
                pipeline.stopwatch.lap("evidence")
            if channel.tally.fault:
                complain(f"{channel.camera.id}: {channel.tally.fault}")

        pipeline.run(stop, report)
