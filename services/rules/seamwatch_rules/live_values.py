"""A camera's live values, from its rules' memory."""

from seamwatch.alarm_kinds import PRESENCE
from seamwatch.settings import RuleSettings
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.status_pb2 import CameraStatus, RuleStatus
from seamwatch_rules import camera_blind
from seamwatch_rules.memory import Memory
from seamwatch_rules.rule_states import NEW_VIEW, NO_PICTURE

OFFLINE = "camera_offline"


def live_values(memory: Memory, rules: RuleSettings) -> CameraStatus:
    totals, belt = memory.totals, memory.view.belt
    status = CameraStatus(
        quality=CameraStatus.QUALITY_GOOD if memory.last_frame_us else CameraStatus.QUALITY_UNKNOWN,
        frame_time_us=memory.last_frame_us,
        heartbeat=totals.frames,
        lumps_in_view=memory.in_view,
        lumps_retained=len(memory.retention.stalls),
        forward=totals.forward,
        backward=totals.backward,
        sizes=totals.sizes,
        alarms=[alarm.raised() for alarm in memory.alarms],
        advice=f"ADVICE_{memory.speed_advice.advice.upper()}",
        belt=f"BELT_{'UNKNOWN' if belt.state == 'unclear' else belt.state.upper()}",
        belt_metres_a_second=memory.belt.metres_a_second,
        drive=memory.drive,  # type: ignore[arg-type]
        gangue_state=memory.gangue.state if rules.gangue else "",
        gangue_share=memory.gangue.share,
    )
    for kind, (sequence, latest) in totals.raised.items():
        shown = status.annunciations.add(sequence=sequence, latest=Event.FromString(bytes.fromhex(latest)))
        for label, (own_sequence, own_latest) in totals.raised_by_class.items() if kind == PRESENCE else ():
            shown.classes.add(label=label, sequence=own_sequence, latest=Event.FromString(bytes.fromhex(own_latest)))
    reasons = {alarm.kind: alarm.details.reason for alarm in status.alarms}
    if OFFLINE in reasons:
        status.quality, status.fault = CameraStatus.QUALITY_OFFLINE, reasons[OFFLINE]
    elif memory.ended is not None:
        status.quality = CameraStatus.QUALITY_FAULT if memory.ended else CameraStatus.QUALITY_ENDED
        status.fault = memory.ended
    elif blindness := memory.camera_blind.obscured or reasons.get(camera_blind.KIND):
        status.quality, status.fault = CameraStatus.QUALITY_BLIND, blindness
    has_no_frames = status.quality in (CameraStatus.QUALITY_OFFLINE, CameraStatus.QUALITY_FAULT)
    for rule, reason in memory.rule_states.reasons.items():
        status.rules.append(_rule_status(rule, NO_PICTURE if has_no_frames else reason))
    return status


def _rule_status(rule: str, reason: str) -> RuleStatus:
    state = "STATE_WORKING" if not reason else "STATE_LEARNING" if reason == NEW_VIEW else "STATE_CANNOT_TELL"
    return RuleStatus(rule=rule, state=state, reason=reason)
