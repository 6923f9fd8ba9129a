"""Runs the rules on one analysed frame, in the order that each needs."""

from seamwatch.settings import BeltSettings, CameraSettings, RetentionSettings
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Details
from seamwatch.v1.tracks_pb2 import Observation, TrackRecord
from seamwatch_rules import camera_blind, retention
from seamwatch_rules.journal import Journal
from seamwatch_rules.memory import Memory
from seamwatch_rules.plane import plane_of
from seamwatch_rules.scene import Scene, scene_of

DEFAULT_RETENTION, DEFAULT_BELT = RetentionSettings(), BeltSettings()
"""What a blockage and speed advice go by, where those rules themselves are off."""


def judge(record: TrackRecord, step_us: int, settings: CameraSettings, memory: Memory, journal: Journal) -> None:
    observation, rules = record.observation, settings.rules
    if observation.HasField("sight"):
        memory.camera_blind.update(observation, memory.analysed_us / SECOND, rules.camera_blind, journal)
    obscured = bool(memory.camera_blind.obscured)
    memory.obscured_us += step_us * obscured
    scene = scene_of(record, settings, (memory.analysed_us - memory.obscured_us) / SECOND, step_us / SECOND)
    if obscured:
        memory.speed_advice.lose_sight(journal)
        memory.camera_moved.recent = []
    else:
        _judge_picture(observation, scene, memory, journal)
        _judge_objects(scene, memory, journal)
    # A lump that is still made out in thickening dust has crossed all the same.
    if rules.count and not (obscured and journal.is_open(camera_blind.KIND)):
        memory.count.update(scene, rules.count, journal)
    memory.in_view = sum(seen.in_zone for seen in scene.lumps)


def _judge_picture(observation: Observation, scene: Scene, memory: Memory, journal: Journal) -> None:
    sight, rules = observation.sight, scene.settings.rules
    if sight.thumbnail and rules.camera_moved.enabled:
        memory.camera_moved.update(sight.thumbnail, scene.clock, scene.settings, journal)
    if sight.HasField("motion") and rules.watches_belt:
        memory.belt_picture.observe(sight.motion, scene, rules.belt or DEFAULT_BELT)
        if rules.belt:
            memory.belt.update(memory.belt_picture, observation.drive, scene.clock, rules.belt, journal)
    if rules.speed_advice:
        memory.speed_advice.update(
            scene, len(memory.retention.stalls), memory.belt_picture.bare, rules.speed_advice, journal
        )


def _judge_objects(scene: Scene, memory: Memory, journal: Journal) -> None:
    rules, calibration = scene.settings.rules, scene.settings.calibration
    if rules.retention or rules.blockage:
        _judge_stalls(scene, memory, journal)
    if rules.size and calibration:
        memory.size.update(scene, plane_of(calibration), rules.size, journal)
    if rules.mask:
        memory.mask.update(scene, rules.mask, journal)
    if rules.gangue:
        memory.gangue.update(scene, rules.gangue, journal)
    if rules.presence:
        memory.presence.update(scene, rules.presence, journal)


def _judge_stalls(scene: Scene, memory: Memory, journal: Journal) -> None:
    rules = scene.settings.rules
    settings, stalls = rules.retention or DEFAULT_RETENTION, memory.retention
    changes = stalls.update(scene, settings, may_begin=memory.belt.has_run_for(settings.seconds, scene.clock))
    for reason, ended in [("moved_on", changes.moved_on), ("unseen", changes.unseen)]:
        for stall in ended:
            journal.clear(reason, retention.KIND, stall.subject)
    for stall in stalls.stalls if rules.retention else []:
        if not journal.is_open(retention.KIND, stall.subject):
            details = Details(label=stall.label, track=stall.track, box=stall.place.fractions(scene.aspect))
            journal.raise_alarm(retention.KIND, stall.subject, details)
    if rules.blockage:
        memory.blockage.update(scene, stalls.stalls, changes, rules.blockage, journal)
        if memory.belt_picture.bare and not stalls.stalls:
            memory.blockage.see_empty_conveyor(journal)
