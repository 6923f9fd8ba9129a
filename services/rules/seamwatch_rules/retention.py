"""Retention: an object that stands still in the flow. It has two witnesses, its box and its patch in the picture.

A stall belongs to a place, so it outlives misses and track IDs, and it lasts while either witness holds.
"""

from dataclasses import dataclass, field

from seamwatch.settings import RetentionSettings
from seamwatch_rules.scene import Box, Scene, Seen
from seamwatch_rules.stall import Stall
from seamwatch_rules.stillness import Trail
from seamwatch_rules.witness import Witness

KIND = "retention"
HOLD_SIZES = 0.3
HOLD_DISTANCES = 3
"""A stall holds until its object is further off than both: the hysteresis."""
SAME_OBJECT_COVER = 0.75
HEIR_SECONDS = 0.8
"""A track that starts at a stall this soon after it was last held is its object, moving off."""


@dataclass(frozen=True)
class Changes:
    begun: list[Stall]
    moved_on: list[Stall]
    unseen: list[Stall]


@dataclass
class Retention:
    trails: dict[int, Trail] = field(default_factory=dict)
    stalls: list[Stall] = field(default_factory=list)
    stalls_so_far: int = 0

    def update(self, scene: Scene, settings: RetentionSettings, witness: Witness | None, *, sampled: bool) -> Changes:
        """Without a witness, as on recorded detections, the boxes decide alone."""
        newcomers = [seen for seen in scene.lumps if seen.track not in self.trails]
        self._extend_trails(scene, settings)
        unclaimed = {seen.track: seen for seen in scene.lumps}
        self._hold_by_boxes(unclaimed, newcomers, scene.clock, settings)
        moved_on, unseen = self._end_stalls(scene.clock, settings, witness)
        begun = [stall for seen in unclaimed.values() if (stall := self._begin_at_box(seen, scene, settings, witness))]
        if witness and sampled:
            begun += self._begin_at_patches(scene, settings, witness)
        return Changes(begun, moved_on, unseen)

    def moving_lumps(self, scene: Scene) -> list[tuple[complex, complex]]:
        """Return the places and velocities, in fractions of the picture, of those that the last frame showed whole."""
        moving = []
        for trail in self.trails.values():
            is_fresh = trail.seen_at >= scene.clock - scene.step - 1e-6 and not trail.box.is_cut(scene.aspect)
            if is_fresh and (velocity := trail.velocity()):
                trail.ride = (scene.clock, velocity.real, velocity.imag)
                moving.append(
                    (
                        complex(trail.box.x / scene.aspect, trail.box.y),
                        complex(velocity.real / scene.aspect, velocity.imag),
                    )
                )
        return moving

    def count_still(self, settings: RetentionSettings) -> int:
        return sum(trail.in_zone and trail.still_place(settings) is not None for trail in self.trails.values())

    def _extend_trails(self, scene: Scene, settings: RetentionSettings) -> None:
        self.trails = {
            t: trail for t, trail in self.trails.items() if scene.clock - trail.seen_at < settings.unseen_seconds
        }
        present = {seen.track for seen in scene.lumps}
        for seen in scene.lumps:
            if seen.track not in self.trails:
                inherited = self._inherited_trail(seen, present, settings)
                self.trails[seen.track] = inherited or Trail(seen.box, scene.clock, start=seen.first_box)
            self.trails[seen.track].add(seen, scene, settings)

    def _inherited_trail(self, seen: Seen, present: set[int], settings: RetentionSettings) -> Trail | None:
        """A new track where another just ended goes on with its trail, so that the timer does not start again."""
        for track, trail in self.trails.items():
            if (
                track not in present
                and _is_at(seen.box, trail.box, settings)
                and _is_at(seen.first_box, trail.box, settings)
            ):
                return self.trails.pop(track)
        return None

    def _hold_by_boxes(
        self, unclaimed: dict[int, Seen], newcomers: list[Seen], clock: float, settings: RetentionSettings
    ) -> None:
        """Find each stall's object, and take it out of `unclaimed`."""
        present = set(unclaimed)
        # Stalls whose own track is here choose first, so that neighbours in a pile do not swap.
        for stall in sorted((s for s in self.stalls if s.label), key=lambda stall: stall.track not in present):
            holders = [
                seen
                for seen in unclaimed.values()
                if _is_at(seen.box, stall.place, settings)
                and ((seen.track == stall.track and not stall.leaving) or self.trails[seen.track].is_resting(settings))
            ]
            if holders:
                holder = unclaimed.pop(min(holders, key=lambda seen: seen.box.distance(stall.place)).track)
                stall.track, stall.held_at, stall.leaving = holder.track, clock, False
                # The place follows an object that is still by the rule, however far it creeps in an hour.
                if holder.box.distance(stall.place) > settings.distance:
                    stall.place = self.trails[holder.track].still_place(settings) or stall.place
            elif stall.track in present:
                stall.leaving = self.trails[stall.track].box.cover(stall.place) < SAME_OBJECT_COVER
            elif clock - stall.held_at < HEIR_SECONDS:
                heirs = (seen.track for seen in newcomers if seen.first_box.cover(stall.place) > 0)
                stall.track = next(heirs, stall.track)

    def _end_stalls(
        self, clock: float, settings: RetentionSettings, witness: Witness | None
    ) -> tuple[list[Stall], list[Stall]]:
        moved_on, unseen, kept = [], [], []
        for stall in self.stalls:
            if witness:
                stall.hold_by_patches(witness, clock)
            if stall.has_moved_on(witness, clock):
                moved_on.append(stall)
            elif clock - stall.held_at >= settings.unseen_seconds:
                unseen.append(stall)
            else:
                kept.append(stall)
                continue
            for patch in stall.own_patches(witness):
                patch.is_stall, patch.is_gone = False, True
        self.stalls = kept
        return moved_on, unseen

    def _begin_at_box(
        self, seen: Seen, scene: Scene, settings: RetentionSettings, witness: Witness | None
    ) -> Stall | None:
        trail = self.trails[seen.track]
        if not seen.in_zone or (place := trail.still_place(settings)) is None:
            return None
        for stall in self.stalls:
            if not stall.label and witness and witness.is_on(place, stall.own_patches(witness)):
                stall.label, stall.place, stall.track = seen.label, place, seen.track
                return None
        # A second box on one lump must not count towards a blockage.
        if any(place.cover(stall.place) > SAME_OBJECT_COVER for stall in self.stalls):
            return None
        if witness and not self._is_borne_out(place, trail, settings, witness):
            return None
        return self._begin(seen.label, place, seen.track, scene.clock, scene.clock - settings.seconds)

    def _is_borne_out(self, place: Box, trail: Trail, settings: RetentionSettings, witness: Witness) -> bool:
        """A box on a patch that is a stall already must have come on its own, or it is only a part of that object."""
        taken = (patch for stall in self.stalls for patch in stall.own_patches(witness))
        if not trail.has_travelled and any(witness.share_within(patch, place) > 0.3 for patch in taken):
            return False
        return witness.bears_out(place, settings.seconds, trail.ride)

    def _begin_at_patches(self, scene: Scene, settings: RetentionSettings, witness: Witness) -> list[Stall]:
        begun = []
        for stall in self.stalls:
            stall.gather_patches(witness)
        for patch in witness.stuck_patches(settings.seconds):
            if not patch.is_stall and not witness.is_sliver(patch):
                stall = self._begin("", witness.box_of([patch]), 0, scene.clock, patch.since)
                patch.is_stall, stall.patches = True, [patch.id]
                stall.gather_patches(witness)
                stall.place = witness.box_of(stall.own_patches(witness))
                self._name(stall, scene, settings, witness)
                begun.append(stall)
        return begun

    def _name(self, stall: Stall, scene: Scene, settings: RetentionSettings, witness: Witness) -> None:
        taken = {other.track for other in self.stalls}
        resting = [s for s in scene.lumps if s.track not in taken and self.trails[s.track].is_resting(settings)]
        if on_it := [seen for seen in resting if witness.is_on(seen.box, stall.own_patches(witness))]:
            seen = min(on_it, key=lambda seen: seen.box.distance(stall.place))
            stall.label, stall.place, stall.track = seen.label, seen.box, seen.track

    def _begin(self, label: str, place: Box, track: int, clock: float, since: float) -> Stall:
        self.stalls_so_far += 1
        self.stalls.append(Stall(f"stall-{self.stalls_so_far}", label, place, track, clock, since=since))
        return self.stalls[-1]


def _is_at(box: Box, place: Box, settings: RetentionSettings) -> bool:
    return box.distance(place) <= max(HOLD_DISTANCES * settings.distance, HOLD_SIZES * place.size)
