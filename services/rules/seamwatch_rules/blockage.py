"""Blockage: several lumps retained at once. One that vanishes may be buried, and counts until flow passes its place."""

from dataclasses import dataclass, field

from seamwatch.settings import BlockageSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.retention import Changes
from seamwatch_rules.scene import Box, Scene
from seamwatch_rules.stall import Stall
from seamwatch_rules.witness import Witness

KIND = "blockage"
FOUND_AGAIN_COVER = 0.5
MOST_BURIED = 100


@dataclass
class Blockage:
    buried: list[Box] = field(default_factory=list)
    starts: dict[int, Box] = field(default_factory=dict)
    """Where each track was first seen since a lump was buried."""

    def update(
        self,
        scene: Scene,
        stalls: list[Stall],
        changes: Changes,
        witness: Witness | None,
        settings: BlockageSettings,
        journal: Journal,
    ) -> None:
        if not journal.is_open(KIND):
            self.buried, self.starts = [], {}
            if len(stalls) >= settings.lumps:
                journal.raise_alarm(
                    KIND,
                    "",
                    Details(lumps=len(stalls), box=Box.around(stall.place for stall in stalls).fractions(scene.aspect)),
                )
            return
        self.buried = [*self.buried, *(stall.place for stall in changes.unseen)][-MOST_BURIED:]
        self.buried = [
            place for place in self.buried if all(place.cover(s.place) < FOUND_AGAIN_COVER for s in changes.begun)
        ]
        self._watch_flow(scene)
        if witness:
            self.buried = [place for place in self.buried if not witness.sees_flow_through(place)]
        if len(stalls) + len(self.buried) < settings.lumps:
            journal.clear("flow_resumed", KIND)

    def see_empty_conveyor(self, journal: Journal) -> None:
        journal.clear("conveyor_empty", KIND)

    def _watch_flow(self, scene: Scene) -> None:
        if not self.buried:
            self.starts = {}
        for seen in scene.lumps if self.buried else []:
            start = self.starts.setdefault(seen.track, seen.box)
            if seen.in_zone:
                self.buried = [place for place in self.buried if not _passes(start, seen.box, place)]
        for track in list(self.starts)[:-MOST_BURIED]:
            del self.starts[track]


def _passes(start: Box, end: Box, place: Box) -> bool:
    """Tell whether a journey has gone through a place: not beside it, nor just up to it to join the pile."""
    length = start.distance(end)
    if length < max(place.size, end.size):
        return False
    along = ((place.x - start.x) * (end.x - start.x) + (place.y - start.y) * (end.y - start.y)) / length
    aside = ((place.x - start.x) * (end.y - start.y) - (place.y - start.y) * (end.x - start.x)) / length
    return -place.size < along < length - place.size / 2 and abs(aside) < (place.size + end.size) / 2
