"""What new settings do to a camera's open alarms and to its rules' memory."""

from seamwatch.alarm_kinds import ALARM_KINDS
from seamwatch.settings import CameraSettings
from seamwatch_rules import camera_moved
from seamwatch_rules.journal import Journal
from seamwatch_rules.memory import Memory
from seamwatch_rules.retention import Retention
from seamwatch_rules.usual import Usual


def resettle(memory: Memory, before: CameraSettings, after: CameraSettings, journal: Journal) -> None:
    old, new, fresh = before.rules, after.rules, Memory()
    for kind, facts in ALARM_KINDS.items():
        if facts.rule and not getattr(new, facts.rule):
            journal.clear("rule_removed", kind)
    if not new.speed_advice:
        memory.speed_advice.lose_sight(journal)
    for name in ("mask", "gangue", "presence", "belt", "size"):
        if getattr(new, name) is None:
            setattr(memory, name, getattr(fresh, name))
    if not new.retention and not new.blockage:
        memory.retention = Retention(stalls_so_far=memory.retention.stalls_so_far)
    if new.count != old.count:
        memory.count = fresh.count
    if (new.camera_moved, after.geometry) != (old.camera_moved, before.geometry):
        # What was learnt of the old view would keep the camera blind, or its belt slow, for ever.
        journal.clear("view_accepted" if new.camera_moved.enabled else "rule_removed", camera_moved.KIND)
        memory.camera_moved, memory.belt_picture = fresh.camera_moved, fresh.belt_picture
        memory.camera_blind.usual_detail, memory.camera_blind.usual_high_detail = Usual(), Usual()
    if not new.watches_belt:
        memory.belt_picture = fresh.belt_picture
    if new.belt != old.belt or memory.belt_picture is fresh.belt_picture:
        memory.belt.usual_speed = Usual()
