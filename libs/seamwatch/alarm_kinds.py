"""The kinds of alarm. Their order gives their bits and registers in Modbus, so a new one goes at the end."""

from typing import Literal, NamedTuple

from seamwatch.v1.events_pb2 import Event

Priority = Literal["low", "medium", "high"]


class AlarmKind(NamedTuple):
    rule: str | None
    """The attribute of `RuleSettings` that must be true for it: a rule, or `watches_belt`."""
    priority: Priority


TEST, PRESENCE, CANNOT_TELL = "test", "presence", "cannot_tell"
ALARM_KINDS = {
    TEST: AlarmKind(None, "low"),
    "retention": AlarmKind("retention", "medium"),
    "blockage": AlarmKind("blockage", "high"),
    "belt_stopped": AlarmKind("watches_belt", "high"),
    "belt_slow": AlarmKind("belt", "medium"),
    "belt_empty": AlarmKind("belt", "low"),
    "oversize": AlarmKind("size", "medium"),
    "gangue": AlarmKind("gangue", "medium"),
    "presence": AlarmKind("presence", "high"),
    "mask": AlarmKind("mask", "low"),
    "camera_offline": AlarmKind(None, "medium"),
    "camera_blind": AlarmKind(None, "medium"),
    "camera_moved": AlarmKind(None, "low"),
    "cannot_tell": AlarmKind(None, "low"),
}

ACKNOWLEDGED, SHELVED, UNSHELVED, TEST_ALARM = ACTION_KINDS = "acknowledged", "shelved", "unshelved", "test_alarm"
"""Events that people cause, and that no replay can recompute."""


def class_of(alarm: Event) -> str:
    """Return the class under which an alarm is handled. Only `presence` has one."""
    return alarm.details.label if alarm.kind == PRESENCE else ""


def scope_name(kind: str, label: str) -> str:
    """Name a kind, or one class of it, as `priorities` and reports do: `presence.bolt`."""
    return f"{kind}.{label}" if label else kind
