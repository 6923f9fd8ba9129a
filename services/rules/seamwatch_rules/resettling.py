"""What new settings do to a camera's open alarms and to its rules' memory."""

from seamwatch.alarm_kinds import ALARM_KINDS
from seamwatch.settings import CameraSettings
from seamwatch_rules import camera_moved
from seamwatch_rules.baseline import Baseline
from seamwatch_rules.journal import Journal
from seamwatch_rules.memory import Memory
from seamwatch_rules.retention import Retention


def resettle(memory: Memory, before: CameraSettings, after: CameraSettings, journal: Journal) -> None:
    old, new, fresh = before.rules, after.rules, Memory()
    for kind, facts in ALARM_KINDS.items():
        if facts.rule and not getattr(new, facts.rule):
            journal.clear("rule_removed", kind)
    if not new.speed_advice:
        memory.speed_advice.lose_sight(journal)
    for name in ("mask", "gangue", "presence", "size"):
        if getattr(new, name) is None:
            setattr(memory, name, getattr(fresh, name))
    if not new.watches_belt:
        memory.retention = Retention(stalls_so_far=memory.retention.stalls_so_far)
    if new.count != old.count:
        memory.count = fresh.count
    if (new.camera_moved, after.geometry) != (old.camera_moved, before.geometry):
        journal.clear("view_accepted" if new.camera_moved.enabled else "rule_removed", camera_moved.KIND)
        if memory.camera_moved.former or memory.camera_blind.obscured or new.camera_moved != old.camera_moved:
            memory.forget_view()
        memory.camera_moved = fresh.camera_moved
    if not new.watches_belt:
        memory.belt, memory.view.belt, memory.view.patches.found = fresh.belt, fresh.view.belt, []
    if new.belt != old.belt:
        memory.belt.usual_speed = Baseline()
