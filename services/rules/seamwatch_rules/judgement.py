"""Runs the rules on one analysed frame, in the order that each needs."""

from seamwatch.settings import CameraSettings, RetentionSettings
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Details
from seamwatch.v1.tracks_pb2 import Observation, TrackRecord
from seamwatch.view_sample import needs_flow
from seamwatch_rules import blockage, camera_blind, retention
from seamwatch_rules.journal import Journal
from seamwatch_rules.memory import Memory
from seamwatch_rules.plane import plane_of
from seamwatch_rules.rule_states import reasons_for
from seamwatch_rules.scene import Scene, scene_of
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.samples import Sample
from seamwatch_rules.view.view import Watch
from seamwatch_rules.witness import Witness

DEFAULT_RETENTION = RetentionSettings()
"""What a blockage goes by where that rule itself is off."""


def judge(record: TrackRecord, step_us: int, settings: CameraSettings, memory: Memory, journal: Journal) -> None:
    observation, rules = record.observation, settings.rules
    memory.obscured_us += step_us * bool(memory.camera_blind.obscured)
    if observation.keyframe_checksums:
        memory.camera_blind.freeze.compare(observation.keyframe_checksums, memory.analysed_us / SECOND)
    if observation.repeated and not observation.HasField("view"):
        memory.repeated_us += step_us
        return
    step, memory.repeated_us = (step_us + memory.repeated_us) / SECOND, 0
    scene = scene_of(record, settings, memory.clock, step, memory.aspect_for(observation.detections))
    sample = _see(observation, scene, memory, journal) if observation.HasField("view") else None
    obscured = bool(memory.camera_blind.obscured)
    if obscured:
        memory.speed_advice.lose_sight(journal)
    else:
        if sample:
            _judge_view(sample, observation, scene, memory, journal)
        _judge_objects(scene, memory, journal, sampled=sample is not None)
    # A lump that is still made out in thickening dust has crossed all the same.
    if rules.count and not (obscured and journal.is_open(camera_blind.KIND)):
        memory.count.update(scene, rules.count, journal, trusted=memory.coverage.can_count)
    memory.in_view = sum(seen.in_zone for seen in scene.lumps)
    reasons = reasons_for(scene, memory.seen_view, memory.coverage, observation.drive, obscured=obscured)
    memory.rule_states.update(reasons, step, journal)


def _see(observation: Observation, scene: Scene, memory: Memory, journal: Journal) -> Sample | None:
    """Return the frame's sample of the view, unless the camera is blind."""
    view, blind, given = memory.view, memory.camera_blind, observation.view
    taken_at = scene.clock - (observation.time_us - given.time_us) / SECOND
    sample = view.see(given, taken_at, has_objects=any(seen.strong for seen in scene.objects))
    if blind.freeze.checksums and view.history and sample.differs_from(view.history[-1]):
        blind.freeze = camera_blind.Freeze()
    blind.update(view.clarity.obscured, memory.analysed_us / SECOND, scene.settings.rules.camera_blind, journal)
    is_new = not view.history or taken_at > view.history[-1].clock
    return sample if is_new and not blind.obscured else None


def _judge_view(sample: Sample, observation: Observation, scene: Scene, memory: Memory, journal: Journal) -> None:
    view, rules = memory.view, scene.settings.rules
    still = rules.retention or DEFAULT_RETENTION
    watch = Watch(
        needs_flow(rules),
        scene.settings.zone,
        still,
        memory.retention.moving_lumps(scene),
        journal.is_open(blockage.KIND),
    )
    reading = view.learn(sample, observation.view, watch)
    if memory.camera_moved.update(view, sample, scene.settings, journal):
        memory.forget_view()
    elif view.out_of_place_since is None:
        if rules.watches_belt:
            still_lumps = 0 if view.flow.is_learnt else memory.retention.count_still(still)
            memory.belt.update(
                view, reading.motion if reading else None, still_lumps, observation.drive, scene, journal
            )
        if reading and (rules.count or rules.size or rules.speed_advice):
            memory.coverage.look_for_objects(reading, view, scene)


def _judge_objects(scene: Scene, memory: Memory, journal: Journal, *, sampled: bool) -> None:
    rules, calibration = scene.settings.rules, scene.settings.calibration
    if rules.count or rules.size or rules.speed_advice:
        memory.coverage.follow_tracks(scene, memory.seen_view)
    if rules.speed_advice:
        is_bare = "bare" in memory.belt.since
        memory.speed_advice.update(scene, len(memory.retention.stalls), is_bare, rules.speed_advice, journal)
    if rules.watches_belt:
        _judge_stalls(scene, memory, journal, sampled=sampled)
    if rules.size and calibration:
        memory.size.update(scene, plane_of(calibration), rules.size, journal)
    if rules.mask:
        memory.mask.update(scene, rules.mask, journal)
    if rules.gangue:
        memory.gangue.update(scene, rules.gangue, journal)
    if rules.presence:
        memory.presence.update(scene, rules.presence, journal)


def _judge_stalls(scene: Scene, memory: Memory, journal: Journal, *, sampled: bool) -> None:
    rules, stalls, view = scene.settings.rules, memory.retention, memory.seen_view
    witness = Witness(view, scene) if view else None
    changes = stalls.update(scene, rules.retention or DEFAULT_RETENTION, witness, sampled=sampled)
    for reason, ended in [("moved_on", changes.moved_on), ("unseen", changes.unseen)]:
        for stall in ended:
            journal.clear(reason, retention.KIND, stall.subject)
    for stall in stalls.stalls if rules.retention else []:
        if not journal.is_open(retention.KIND, stall.subject):
            details = Details(label=stall.label, track=stall.track, box=stall.extent(witness).fractions(scene.aspect))
            journal.raise_alarm(retention.KIND, stall.subject, details)
    if rules.blockage:
        memory.blockage.update(scene, stalls.stalls, changes, witness if sampled else None, rules.blockage, journal)
        if memory.belt.has_lasted("bare", limit.EMPTY_SECONDS, scene.clock) and not stalls.stalls:
            memory.blockage.see_empty_conveyor(journal)
