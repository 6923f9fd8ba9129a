"""Mask: a face that is bare, or masked wrongly, in most frames of a while."""

from dataclasses import dataclass, field

from seamwatch.settings import MaskSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.identity import Known, recognise
from seamwatch_rules.journal import Journal
from seamwatch_rules.scene import Scene, Seen
from seamwatch_rules.window import Window

KIND = "mask"
MASKED, BARE, WRONG = "mask", "no_mask", "mask_incorrect"
LEAST_PIXELS = 16
SAME_PERSON_SIZES = 1.0
RAISE_SHARE, CLEAR_SHARE = 0.5, 0.8


@dataclass
class Face(Known):
    verdicts: Window = field(default_factory=Window)


@dataclass
class Mask:
    faces: dict[int, Face] = field(default_factory=dict)

    def update(self, scene: Scene, settings: MaskSettings, journal: Journal) -> None:
        verdicts = {}
        for seen in scene.objects:
            if seen.detected_as in (MASKED, BARE, WRONG):
                if not recognise(seen, self.faces, scene, SAME_PERSON_SIZES):
                    self.faces[seen.track] = Face(f"track-{seen.track}", seen.box, scene.clock)
                verdicts[seen.track] = seen.detected_as if _is_clear(seen, scene, settings) else None
        for track, face in list(self.faces.items()):
            verdict = verdicts.get(track)
            face.verdicts.add(scene.step, (verdict == MASKED, verdict == BARE, verdict == WRONG), settings.seconds)
            masked, bare, wrong = face.verdicts.means()
            if scene.clock - face.seen_at >= settings.unseen_seconds:
                journal.clear("unseen", KIND, self.faces.pop(track).subject)
            elif masked > CLEAR_SHARE:
                journal.clear("mask_on", KIND, face.subject)
            elif verdict in (BARE, WRONG) and bare + wrong > RAISE_SHARE and face.verdicts.is_full(settings.seconds):
                details = Details(
                    label=BARE if bare >= wrong else WRONG, track=track, box=face.box.fractions(scene.aspect)
                )
                journal.raise_alarm(KIND, face.subject, details)


def _is_clear(seen: Seen, scene: Scene, settings: MaskSettings) -> bool:
    """A face that is faint, tiny or cut off by the picture's edge is unknown."""
    large = seen.box.height >= max(settings.least_size, LEAST_PIXELS / scene.pixels)
    return seen.strong and seen.in_zone and large and not seen.box.is_cut(scene.aspect)
