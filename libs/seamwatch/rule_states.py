"""The rules that report a state. Their order gives their registers in Modbus, so a new one goes at the end."""

from collections.abc import Iterable

from seamwatch.settings import RuleSettings
from seamwatch.v1.status_pb2 import CameraStatus, RuleStatus

RULES = (
    "retention",
    "blockage",
    "count",
    "belt",
    "speed_advice",
    "size",
    "mask",
    "gangue",
    "presence",
    "camera_blind",
    "camera_moved",
)
_WITHOUT_PICTURE = (
    CameraStatus.QUALITY_UNKNOWN,
    CameraStatus.QUALITY_STALE,
    CameraStatus.QUALITY_OFFLINE,
    CameraStatus.QUALITY_FAULT,
)


def rules_on(rules: RuleSettings) -> list[str]:
    return [rule for rule in RULES if getattr(rules, rule) and (rule != "camera_moved" or rules.camera_moved.enabled)]


def doubt_rules(status: CameraStatus, expected: Iterable[str] = ()) -> None:
    """Where no frames are being analysed, no rule works, whatever it last said or if it has never been heard from."""
    if status.quality in _WITHOUT_PICTURE:
        names = dict.fromkeys([*(each.rule for each in status.rules), *expected])
        del status.rules[:]
        for name in names:
            status.rules.add(rule=name, state=RuleStatus.STATE_CANNOT_TELL, reason="no_picture")
