"""One stuck object, and which of the view's patches are its own."""

from dataclasses import dataclass, field

from seamwatch_rules.scene import Box
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.patch import Patch
from seamwatch_rules.witness import Witness

MOVED_ON_SECONDS = 1.0
"""A passing lump can take a stuck one's track with it, so the place must also stay empty this long."""
HIDDEN_SECONDS = 1.6
"""The same where the picture has not seen the object go, and the passing lump may be hiding it."""


@dataclass
class Stall:
    subject: str
    label: str
    """Empty until a box names it."""
    place: Box
    track: int
    held_at: float
    leaving: bool = False
    since: float = 0
    patches: list[int] = field(default_factory=list)

    def own_patches(self, witness: Witness | None) -> list[Patch]:
        return [patch for patch in witness.view.patches.found if patch.id in self.patches] if witness else []

    def extent(self, witness: Witness | None) -> Box:
        """Return the box around both its witnesses."""
        patches = self.own_patches(witness)
        if not witness or all(witness.share_within(patch, self.place) > limit.MOST for patch in patches):
            return self.place
        return Box.around([self.place, witness.box_of(patches)])

    def hold_by_patches(self, witness: Witness, clock: float) -> None:
        """One part that is seen to go outweighs lesser ones that are still matched."""
        patches = self.own_patches(witness)
        gone = max((patch.pixels for patch in patches if patch.is_gone), default=0)
        seen_at = [patch.seen_at for patch in patches if not patch.is_gone and 2 * patch.pixels > gone]
        self.held_at = max([self.held_at, *seen_at]) if witness.view.out_of_place_since is None else clock

    def has_moved_on(self, witness: Witness | None, clock: float) -> bool:
        patches = self.own_patches(witness)
        is_gone = any(patch.is_gone for patch in patches)
        wait = HIDDEN_SECONDS if patches and not is_gone else MOVED_ON_SECONDS
        return (is_gone or self.leaving) and clock - self.held_at >= wait

    def gather_patches(self, witness: Witness) -> None:
        for patch in witness.view.patches.found:
            if not patch.is_stall and patch.origin and witness.is_in_place(patch) and self._has_part(patch, witness):
                patch.is_stall = True
                self.patches.append(patch.id)

    def _has_part(self, patch: Patch, witness: Witness) -> bool:
        is_small, later_by = patch.pixels < limit.SMALL_PATCH_PIXELS, patch.since - self.since
        # A piece that tells little of itself is no other object if it came at about the same time.
        if (patch.origin == "unknown" and abs(later_by) < limit.WINDOW_SECONDS) or (
            patch.origin == "flow" and is_small and not patch.is_separate and abs(later_by) < limit.TOGETHER_SECONDS
        ):
            is_near = any(patch.is_near(part, 2 * limit.MAX_PART_GAP) for part in self.own_patches(witness))
        else:
            is_near = False
        within = witness.share_within(patch, self.place)
        # What came later, on its own, is another object even if it touches.
        if patch.origin == "flow" and (patch.is_separate or later_by > limit.TOGETHER_SECONDS):
            is_a_rim = is_small and within > 0.5 and witness.share_beside_stalls(patch) > limit.MOST
            return is_near or is_a_rim or (bool(self.label) and within > limit.NEARLY_ALL)
        is_solid = patch.solidity > limit.MIN_SOLIDITY or patch.opaque_seconds > 0
        is_around_it = not self.patches and self.place.cover(witness.box_of([patch])) > limit.MOST
        return is_near or (is_solid and (within > limit.MOST or is_around_it))
