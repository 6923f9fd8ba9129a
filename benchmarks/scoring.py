"""Judges a run's events against the truth of a random scene."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

Record = Mapping[str, Any]
Unable = Mapping[str, Mapping[str, float]]
"""The seconds for which each rule could not tell, by reason."""

IN_TIME = 4.0
JAM_BRAKING, BELT_BRAKING = 0.3, 1.0
"""The longest that each takes to come to rest. An alarm in that time is early, not false."""
LAG = 1.0
"""A rule may decide this long after the fact."""
NEVER_TRUE = ("belt_slow", "belt_empty", "camera_blind", "camera_moved")
MAIN_RULES = ("retention", "blockage", "count")


@dataclass(frozen=True)
class Score:
    jams: int
    missed_jams: list[tuple[Record, float | None]]
    """Each with the seconds that its alarm took, if one came late."""
    false_alarms: list[Record]
    stops: int
    missed_stops: list[Record]
    counted: bool
    """Whether the scene has a true count."""
    missed_crossings: list[Record]
    extra_counts: list[Record]
    unable: Unable

    @property
    def jams_in_time(self) -> int:
        return self.jams - len(self.missed_jams)

    @property
    def wrong_count(self) -> bool:
        return bool(self.missed_crossings or self.extra_counts)

    @property
    def stops_missed_while_working(self) -> int:
        return 0 if self.cannot_tell("retention") else len(self.missed_stops)

    @property
    def wrong_count_while_working(self) -> bool:
        return self.wrong_count and not self.cannot_tell("count")

    def cannot_tell(self, *rules: str) -> bool:
        return any(seconds > 0 for rule in rules for seconds in self.unable.get(rule, {}).values())

    def faults(self) -> list[str]:
        faults = [
            f"{jam['shape']} stuck at {jam['from']:.1f} s " + ("missed" if delay is None else f"took {delay:.1f} s")
            for jam, delay in self.missed_jams
        ]
        for kind in dict.fromkeys(alarm["kind"] for alarm in self.false_alarms):
            faults.append(f"false {kind} {_when([a['offset'] for a in self.false_alarms if a['kind'] == kind])}")
        faults += [f"stop at {stop['from']:.1f} s missed" for stop in self.missed_stops]
        if self.missed_crossings:
            faults.append(f"lump not counted {_when([each['time'] for each in self.missed_crossings])}")
        if self.extra_counts:
            faults.append(f"extra count {_when([each['offset'] for each in self.extra_counts])}")
        for rule, reasons in self.unable.items():
            faults += [f"{rule} cannot tell for {time:.1f} s ({why})" for why, time in reasons.items() if time > 0]
        return faults


def score(truth: Record, events: Sequence[Record], unable: Unable | None = None) -> Score:
    """`events` are one camera's lines of events.jsonl, and `unable` is that of its summary."""
    jams, stops = truth["jams"], truth["stops"]
    raised = [event for event in events if event["state"] == "raised"]
    retentions = [event for event in raised if event["kind"] == "retention"]
    alarm_of = _pairs([[_worth_for_jam(jam, alarm) for alarm in retentions] for jam in jams])
    delays = {jam: retentions[alarm]["offset"] - jams[jam]["from"] for jam, alarm in alarm_of.items()}
    false_alarms = [alarm for number, alarm in enumerate(retentions) if number not in alarm_of.values()]
    false_alarms += [alarm for alarm in raised if _is_false(alarm, truth)]
    stopped = [event["offset"] for event in raised if event["kind"] == "belt_stopped"]

    counted = truth["crossings"] is not None
    crossings = truth["crossings"] or []
    counts = [event for event in events if counted and event["kind"] == "count"]
    count_of = _pairs([[_worth_for_crossing(crossing, count) for count in counts] for crossing in crossings])
    return Score(
        jams=len(jams),
        missed_jams=[(jam, delays.get(n)) for n, jam in enumerate(jams) if delays.get(n, np.inf) > IN_TIME],
        false_alarms=sorted(false_alarms, key=lambda alarm: alarm["offset"]),
        stops=len(stops),
        missed_stops=[stop for stop in stops if not any(_during(stop, time, BELT_BRAKING, 0) for time in stopped)],
        counted=counted,
        missed_crossings=[each for n, each in enumerate(crossings) if each["kind"] == "lump" and n not in count_of],
        extra_counts=[count for number, count in enumerate(counts) if number not in count_of.values()],
        unable=unable or {},
    )


def overlap(box: Sequence[float], other: Sequence[float]) -> bool:
    return all(box[axis] < other[axis + 2] and other[axis] < box[axis + 2] for axis in (0, 1))


def _is_false(alarm: Record, truth: Record) -> bool:
    if alarm["kind"] == "blockage":
        return sum(_during(jam, alarm["offset"], JAM_BRAKING, LAG) for jam in truth["jams"]) < 3
    if alarm["kind"] == "belt_stopped":
        return not any(_during(stop, alarm["offset"], BELT_BRAKING, LAG) for stop in truth["stops"])
    return alarm["kind"] in NEVER_TRUE


def _worth_for_jam(jam: Record, alarm: Record) -> float:
    """Pair as many as can be, then those in time, then the earliest."""
    box = alarm.get("box")
    if not (box and overlap(box, jam["box"]) and _during(jam, alarm["offset"], JAM_BRAKING, LAG)):
        return 0
    delay = alarm["offset"] - jam["from"]
    return 100 + 10 * (delay <= IN_TIME) + 1 / (2 + delay)


def _worth_for_crossing(crossing: Record, count: Record) -> float:
    """Lumps come first, since a foreign shape need not be counted."""
    if count["direction"] != crossing["direction"] or not _during(crossing, count["offset"], 0, LAG):
        return 0
    return (100 if crossing["kind"] == "lump" else 10) + 1 / (1 + (count["offset"] - crossing["time"]) ** 2)


def _pairs(worth: list[list[float]]) -> dict[int, int]:
    """Pair rows with columns, one to one. A worth of 0 is no pair."""
    if not (worth and worth[0]):
        return {}
    rows, columns = linear_sum_assignment(np.array(worth), maximize=True)
    return {row: column for row, column in zip(rows.tolist(), columns.tolist()) if worth[row][column]}


def _during(span: Record, time: float, before: float, after: float) -> bool:
    return span["from"] - before <= time <= span["until"] + after


def _when(times: list[float]) -> str:
    more = f" and {len(times) - 3} more" if len(times) > 3 else ""
    return f"at {', '.join(f'{time:.1f}' for time in times[:3])} s{more}"
