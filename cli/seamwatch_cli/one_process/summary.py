"""What a run found, as summary.json and for people."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rich.table import Table

from seamwatch import __version__
from seamwatch.alarm_kinds import CANNOT_TELL, PRESENCE
from seamwatch.events import event_line
from seamwatch.rule_reasons import REASONS
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import RuleStatus
from seamwatch_cli.one_process.channel import Tally
from seamwatch_cli.one_process.results import EVENT_LINES, Results
from seamwatch_cli.terminal import out, say
from seamwatch_storage.store import Selection, Store

SUMMARY = "summary.json"


def write_summary(
    results: Results, tallies: dict[str, Tally], seconds: float, cpu_seconds: dict[str, float]
) -> dict[str, Any]:
    frames = sum(tally.frames for tally in tallies.values())
    summary = {
        "version": __version__,
        "frames": frames,
        "seconds": round(seconds, 3),
        "cpu_ms_a_frame": {stage: round(1000 * spent / frames, 3) for stage, spent in cpu_seconds.items() if frames},
        "cameras": {camera: _camera_summary(camera, tally, results.store) for camera, tally in tallies.items()},
    }
    (results.folder / SUMMARY).write_text(json.dumps(summary, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return summary


def _camera_summary(camera: str, tally: Tally, store: Store) -> dict[str, Any]:
    own = Selection(cameras=[camera])
    totals = store.totals(own)
    return {
        "status": "failed" if tally.fault else "finished" if tally.finished else "stopped",
        "fault": tally.fault or None,
        "device": tally.device,
        "frames": tally.frames,
        "frames_thinned": tally.thinned,
        "longest_delay_seconds": round(tally.longest_delay, 3),
        "count": {way: sum(t.crossings for t in totals if t.direction == way) for way in ("forward", "backward")},
        "count_by_label": [{"label": t.label, "direction": t.direction, "count": t.crossings} for t in totals],
        "events": store.tally(own),
        "active_alarms": [event_line(alarm) for alarm in store.open_alarms(own)],
        "rules": {each.rule: {"state": _state_name(each), "reason": each.reason or None} for each in tally.rules},
        "unable": tally.unable,
    }


def _state_name(rule: RuleStatus) -> str:
    return RuleStatus.State.Name(rule.state).removeprefix("STATE_").lower()


def _not_working(camera: str, rules: dict[str, dict[str, str]]) -> Iterator[str]:
    """Rules that share a state and a reason share a sentence."""
    groups = defaultdict(list)
    for rule, facts in rules.items():
        if facts["state"] != "working":
            groups[facts["state"], facts["reason"]].append(rule)
    for (state, reason), names in groups.items():
        verb = "had not finished learning" if state == "learning" else "could not tell"
        why = f": {REASONS.get(reason, reason)}" if reason else ""
        yield f"On {camera}, {', '.join(names)} {verb}{why}."


def print_summary(summary: dict[str, Any], results: Results) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column("camera", overflow="fold")
    table.add_column("status")
    for heading in ("frames", "forward", "backward", "retentions", "blockages", "gaps"):
        table.add_column(heading, justify="right", no_wrap=True)
    for camera, facts in summary["cameras"].items():
        kinds = (facts["events"].get(kind, 0) for kind in ("retention", "blockage", "gap"))
        table.add_row(camera, facts["status"], *map(str, (facts["frames"], *facts["count"].values(), *kinds)))
    out.print("", table, "")
    for camera, facts in summary["cameras"].items():
        if facts["active_alarms"]:
            say(f"Still active on {camera}: {', '.join(alarm['kind'] for alarm in facts['active_alarms'])}.")
        for sentence in _not_working(camera, facts["rules"]):
            say(sentence)
        if facts["frames_thinned"]:
            say(f"The computer was overloaded, and left out {facts['frames_thinned']} frames of {camera}.")
    pace = f"{summary['seconds']:.1f} s, {summary['cpu_ms_a_frame']['total']:.1f} ms of CPU time each"
    say(f"{summary['frames']} frames in {pace}. Events are in {results.folder / EVENT_LINES}")


def announce(event: Event) -> None:
    """Print alarms and gaps as they happen. Counts and sizes are too many."""
    if event.kind not in ("count", "size"):
        line = event_line(event)
        when = line["time"][:19] + "Z" if line["offset"] is None else f"{line['offset']:8.2f} s"
        details = event.details
        # A clear has only its subject to name the rule or the class.
        about = event.subject if event.kind in (CANNOT_TELL, PRESENCE) else details.alarm and details.label
        what = " ".join(filter(None, [event.kind, line["state"], details.value, details.alarm, about]))
        say(f"{when}  {event.camera}  {what}" + (f" ({details.reason})" if details.reason else ""))
