"""Retention: an object that stands still. A stall belongs to a place, so it outlives misses and track IDs."""

from dataclasses import dataclass, field

from seamwatch.settings import RetentionSettings
from seamwatch_rules.scene import Box, Scene, Seen
from seamwatch_rules.stillness import Trail

KIND = "retention"
HOLD_SIZES = 0.3
HOLD_DISTANCES = 3
"""A stall holds until its object is further off than both: the hysteresis."""
SAME_OBJECT_COVER = 0.75
MOVED_ON_SECONDS = 1.0
"""A passing lump can take a stuck one's track with it, so the place must also stay empty this long."""
HEIR_SECONDS = 0.8
"""A track that starts at a stall this soon after it was last held is its object, moving off."""


@dataclass
class Stall:
    subject: str
    label: str
    place: Box
    track: int
    held_at: float
    leaving: bool = False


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

    def update(self, scene: Scene, settings: RetentionSettings, *, may_begin: bool) -> Changes:
        newcomers = [seen for seen in scene.lumps if seen.track not in self.trails]
        self._extend_trails(scene, settings)
        unclaimed = {seen.track: seen for seen in scene.lumps}
        self._hold_stalls(unclaimed, newcomers, scene.clock, settings)
        moved_on = [s for s in self.stalls if s.leaving and scene.clock - s.held_at >= MOVED_ON_SECONDS]
        unseen = [s for s in self.stalls if s not in moved_on and scene.clock - s.held_at >= settings.unseen_seconds]
        self.stalls = [stall for stall in self.stalls if stall not in moved_on and stall not in unseen]
        free = unclaimed.values() if may_begin else ()
        begun = [stall for seen in free if (stall := self._begin_stall(seen, scene.clock, settings))]
        return Changes(begun, moved_on, unseen)

    def _extend_trails(self, scene: Scene, settings: RetentionSettings) -> None:
        self.trails = {
            t: trail for t, trail in self.trails.items() if scene.clock - trail.seen_at < settings.unseen_seconds
        }
        present = {seen.track for seen in scene.lumps}
        for seen in scene.lumps:
            if seen.track not in self.trails:
                self.trails[seen.track] = self._inherited_trail(seen, present, settings) or Trail(seen.box, scene.clock)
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

    def _hold_stalls(
        self, unclaimed: dict[int, Seen], newcomers: list[Seen], clock: float, settings: RetentionSettings
    ) -> None:
        """Find each stall's object, and take it out of `unclaimed`."""
        present = set(unclaimed)
        # Stalls whose own track is here choose first, so that neighbours in a pile do not swap.
        for stall in sorted(self.stalls, key=lambda stall: stall.track not in present):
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

    def _begin_stall(self, seen: Seen, clock: float, settings: RetentionSettings) -> Stall | None:
        place = self.trails[seen.track].still_place(settings) if seen.in_zone else None
        # A second box on one lump must not count towards a blockage.
        if place is None or any(place.cover(stall.place) > SAME_OBJECT_COVER for stall in self.stalls):
            return None
        self.stalls_so_far += 1
        self.stalls.append(Stall(f"stall-{self.stalls_so_far}", seen.label, place, seen.track, clock))
        return self.stalls[-1]


def _is_at(box: Box, place: Box, settings: RetentionSettings) -> bool:
    return box.distance(place) <= max(HOLD_DISTANCES * settings.distance, HOLD_SIZES * place.size)
