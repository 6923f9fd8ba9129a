"""Alarms as operators see them: one a camera and kind, with what has been acknowledged, shelved or tested.

`presence` also has one for each class. An action on the whole kind covers every class.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from seamwatch.alarm_kinds import (
    ACKNOWLEDGED,
    ALARM_KINDS,
    PRESENCE,
    SHELVED,
    TEST_ALARM,
    UNSHELVED,
    Priority,
    class_of,
    scope_name,
)
from seamwatch.events import identify
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Details, Event
from seamwatch.v1.status_pb2 import Annunciation, CameraStatus


def action(camera: str, kind: str, time_us: int, details: Details) -> Event:
    subject = _subject(details.alarm, details.label, of_test=kind == ACKNOWLEDGED and details.test)
    return identify(Event(camera=camera, kind=kind, time_us=time_us, subject=subject, details=details))


def _subject(kind: str, label: str, *, of_test: bool = False) -> str:
    """A test's acknowledgement has a subject of its own, so that it can never cover a real alarm."""
    return scope_name(f"{kind} test" if of_test else kind, label)


@dataclass(frozen=True)
class _Moment:
    """A camera's open alarms and its site's priorities, at one time."""

    camera: str
    real: list[Event]
    tests: list[Event]
    priorities: Mapping[str, Priority]
    now_us: int

    def priority(self, kind: str, label: str) -> str:
        usual = self.priorities.get(kind, ALARM_KINDS[kind].priority if kind in ALARM_KINDS else "medium")
        return f"PRIORITY_{self.priorities.get(scope_name(kind, label), usual).upper()}"


class Handling:
    """One camera's latest actions. They may arrive twice, and in any order."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], Event] = {}

    def post(self, action: Event) -> None:
        key = (SHELVED if action.kind == UNSHELVED else action.kind, action.subject)
        self._latest[key] = max(action, self._latest.get(key, action), key=lambda a: (a.details.raised_us, a.time_us))

    def annotate(self, status: CameraStatus, priorities: Mapping[str, Priority], now_us: int) -> None:
        lasting = [each for each in list(self._latest.values()) if _lasts(each, now_us)]
        tests = [_test_alarm(test) for test in lasting if test.kind == TEST_ALARM]
        moment = _Moment(status.camera, list(status.alarms), tests, priorities, now_us)
        status.alarms.extend(tests)
        scopes = {(alarm.kind, class_of(alarm)) for alarm in status.alarms}
        scopes |= {(each.details.alarm, each.details.label) for each in lasting if each.kind == SHELVED}
        shown = {each.latest.kind: each for each in status.annunciations}
        for kind in sorted({kind for kind, _ in scopes} - shown.keys()):
            shown[kind] = status.annunciations.add(latest=_newest(_within(moment.real, kind, "")))
        for kind, whole in shown.items():
            if kind == PRESENCE:
                _add_classes(whole, {label for scope, label in scopes if scope == kind}, moment)
            for each in [*whole.classes, whole]:
                self._fill(each, kind, moment)
            if whole.classes:
                _sum_up_classes(whole)

    def _fill(self, each: Annunciation, kind: str, moment: _Moment) -> None:
        real, tests = (_within(alarms, kind, each.label) for alarms in (moment.real, moment.tests))
        if (test := _newest(tests)) and not real and not any(map(self._hides_a_test, [each, *each.classes])):
            each.latest.CopyFrom(test)
        covered = kind == "retention" and any(alarm.kind == "blockage" for alarm in moment.real)
        shelving = self._shelving(kind, each.label, moment.now_us)
        acknowledgement = self._acknowledgement(each.latest)
        facts = Annunciation(
            camera=moment.camera,
            kind=kind,
            priority=moment.priority(kind, each.label or class_of(each.latest)),
            open=len(real) + len(tests),
            acknowledgement=acknowledgement,
            shelving=shelving,
            covered=covered,
            needs_action=each.HasField("latest") and not (acknowledgement or covered or shelving),
        )
        each.MergeFrom(facts)

    def _hides_a_test(self, each: Annunciation) -> bool:
        return each.HasField("latest") and not each.latest.details.test and not self._acknowledgement(each.latest)

    def _acknowledgement(self, alarm: Event) -> Event | None:
        found = self._actions(ACKNOWLEDGED, alarm.kind, class_of(alarm), of_test=alarm.details.test)
        covering = (each for each in found if each.details.raised_us >= alarm.time_us)
        return min(covering, key=lambda each: each.time_us, default=None)

    def _shelving(self, kind: str, label: str, now_us: int) -> Event | None:
        """The last word stands, whether it was on the class or on its whole kind."""
        last = _newest(self._actions(SHELVED, kind, label))
        return last if last and _lasts(last, now_us) else None

    def _actions(self, action: str, kind: str, label: str, *, of_test: bool = False) -> list[Event]:
        subjects = (_subject(kind, scope, of_test=of_test) for scope in dict.fromkeys(["", label]))
        return [found for subject in subjects if (found := self._latest.get((action, subject)))]


def _add_classes(whole: Annunciation, labels: set[str], moment: _Moment) -> None:
    """Add those that the rules have not numbered: shelved, tested, or known only from the database."""
    raised = [*moment.real, whole.latest]
    for label in sorted({*labels, class_of(whole.latest)} - {"", *(each.label for each in whole.classes)}):
        whole.classes.add(label=label, latest=_newest(_within(raised, PRESENCE, label)))


def _sum_up_classes(whole: Annunciation) -> None:
    """A class that has been dealt with must not hide another that has not. As in any kind, real alarms hide tests."""
    raised = [c for c in whole.classes if c.HasField("latest") and c.latest.details.test == whole.latest.details.test]
    waiting = [each for each in raised if each.needs_action]
    whole.needs_action = bool(waiting) or (whole.needs_action and not class_of(whole.latest))
    if not all(each.HasField("acknowledgement") for each in raised):
        whole.ClearField("acknowledgement")
    if not all(each.HasField("shelving") for each in whole.classes):
        whole.ClearField("shelving")
    urgent = waiting or [each for each in whole.classes if each.open]
    whole.priority = max((each.priority for each in urgent), default=whole.priority)


def _within(alarms: Iterable[Event], kind: str, label: str) -> list[Event]:
    return [alarm for alarm in alarms if alarm.kind == kind and label in ("", class_of(alarm))]


def _newest(events: Iterable[Event]) -> Event | None:
    return max(events, key=lambda event: event.time_us, default=None)


def _lasts(action: Event, now_us: int) -> bool:
    return action.kind in (SHELVED, TEST_ALARM) and now_us < action.time_us + action.details.seconds * SECOND


def _test_alarm(test: Event) -> Event:
    details = Details(test=True, label=test.details.label, who=test.details.who, seconds=test.details.seconds)
    return Event(
        id=test.id,
        camera=test.camera,
        kind=test.details.alarm,
        state=Event.STATE_RAISED,
        time_us=test.time_us,
        subject="test",
        details=details,
    )
