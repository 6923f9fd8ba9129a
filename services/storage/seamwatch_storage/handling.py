"""Alarms as operators see them: one a camera and kind, with what has been acknowledged, shelved or tested."""

from collections import Counter
from collections.abc import Iterator, Mapping

from seamwatch.alarm_kinds import ACKNOWLEDGED, ALARM_KINDS, SHELVED, TEST_ALARM, UNSHELVED, Priority
from seamwatch.events import identify
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Details, Event
from seamwatch.v1.status_pb2 import Annunciation, CameraStatus


def action(camera: str, kind: str, time_us: int, details: Details) -> Event:
    """A test's acknowledgement has a subject of its own, so that it can never cover a real alarm."""
    subject = details.alarm + (" test" if kind == ACKNOWLEDGED and details.test else "")
    return identify(Event(camera=camera, kind=kind, time_us=time_us, subject=subject, details=details))


class Handling:
    """One camera's latest actions. They may arrive twice, and in any order."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], Event] = {}

    def post(self, action: Event) -> None:
        key = (SHELVED if action.kind == UNSHELVED else action.kind, action.subject)
        self._latest[key] = max(action, self._latest.get(key, action), key=lambda a: (a.details.raised_us, a.time_us))

    def annotate(self, status: CameraStatus, priorities: Mapping[str, Priority], now_us: int) -> None:
        shown = {each.latest.kind: each for each in status.annunciations}
        shelvings = {shelving.subject: shelving for shelving in self._lasting(SHELVED, now_us)}
        tests = [_test_alarm(test) for test in self._lasting(TEST_ALARM, now_us)]
        real = Counter(alarm.kind for alarm in status.alarms)
        for kind in sorted({*real, *shelvings, *(test.kind for test in tests)} - shown.keys()):
            latest = max((a for a in status.alarms if a.kind == kind), key=lambda a: a.time_us, default=None)
            shown[kind] = status.annunciations.add(latest=latest)
        status.alarms.extend(tests)
        for test in tests:
            if not real[test.kind] and not self._is_unacknowledged(shown[test.kind]):
                shown[test.kind].latest.CopyFrom(test)
        for kind, each in shown.items():
            usual = ALARM_KINDS[kind].priority if kind in ALARM_KINDS else "medium"
            covered = kind == "retention" and real["blockage"] > 0
            facts = Annunciation(
                camera=status.camera,
                kind=kind,
                priority=f"PRIORITY_{priorities.get(kind, usual).upper()}",
                open=sum(alarm.kind == kind for alarm in status.alarms),
                acknowledgement=self._acknowledgement(each.latest),
                shelving=shelvings.get(kind),
                covered=covered,
                needs_action=self._is_unacknowledged(each) and not covered and kind not in shelvings,
            )
            each.MergeFrom(facts)

    def _is_unacknowledged(self, annunciation: Annunciation) -> bool:
        return annunciation.HasField("latest") and not self._acknowledgement(annunciation.latest)

    def _acknowledgement(self, alarm: Event) -> Event | None:
        found = self._latest.get((ACKNOWLEDGED, alarm.kind + " test" * alarm.details.test))
        return found if found and found.details.raised_us >= alarm.time_us else None

    def _lasting(self, kind: str, now_us: int) -> Iterator[Event]:
        actions = list(self._latest.values())
        return (a for a in actions if a.kind == kind and now_us < a.time_us + a.details.seconds * SECOND)


def _test_alarm(test: Event) -> Event:
    details = Details(test=True, who=test.details.who, seconds=test.details.seconds)
    return Event(
        id=test.id,
        camera=test.camera,
        kind=test.details.alarm,
        state=Event.STATE_RAISED,
        time_us=test.time_us,
        subject="test",
        details=details,
    )
