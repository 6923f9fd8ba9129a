"""Camera moved: the view's landmarks are no longer in their place."""

from dataclasses import dataclass

from seamwatch.settings import CameraSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch_rules.journal import Journal
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.background import Landmarks
from seamwatch_rules.view.samples import Sample
from seamwatch_rules.view.view import View

KIND = "camera_moved"


@dataclass
class CameraMoved:
    former: Landmarks | None = None
    """Those of the view that the camera was moved from."""
    moved_at: float = 0

    def update(self, view: View, sample: Sample, settings: CameraSettings, journal: Journal) -> bool:
        """Tell whether the view has changed, and so must be learnt anew."""
        rule = settings.rules.camera_moved
        if (
            self.former
            and self.former.texture.shape == sample.grey.shape
            and self.former.are_in_place(self.former.find_in(sample))
        ):
            self.former = None
            journal.clear("view_restored", KIND)
            return True
        if (
            journal.is_open(KIND)
            and sample.clock - self.moved_at >= limit.ACCEPT_SECONDS
            and not any(settings.geometry)
        ):
            self.former = None
            journal.clear("view_accepted", KIND)
        if view.out_of_place_since is None:
            return False
        if view.displaced_seconds >= rule.seconds:
            if rule.enabled and view.was_knocked and not journal.is_open(KIND):
                self.former, self.moved_at = view.background.landmarks(), sample.clock
                journal.raise_alarm(KIND, "", Details())
            return True
        return sample.clock - view.out_of_place_since > rule.seconds + limit.MAX_RESTLESS_VIEW_SECONDS
