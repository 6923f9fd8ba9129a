"""Each rule's state on a camera. One that stays unable to work raises `cannot_tell`."""

from dataclasses import dataclass, field

from seamwatch.v1.events_pb2 import Details
from seamwatch.v1.frames_pb2 import DRIVE_STOPPED
from seamwatch.view_sample import needs_flow
from seamwatch_rules.coverage import Coverage
from seamwatch_rules.journal import Journal
from seamwatch_rules.scene import Scene
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.view import View

KIND = "cannot_tell"
NEW_VIEW, NO_PICTURE = "new_view", "no_picture"
"""The first is learning. The second has the camera's own alarm."""


@dataclass
class RuleStates:
    reasons: dict[str, str] = field(default_factory=dict)
    """For each rule that is on: why it is not working, or nothing."""
    unable_for: dict[str, float] = field(default_factory=dict)
    """Seconds. Working takes them off again, so that a rule that is mostly unable is found out too."""
    totals: dict[str, dict[str, float]] = field(default_factory=dict)
    """The seconds for which each has been unable to tell, by reason."""

    def update(self, reasons: dict[str, str], step: float, journal: Journal) -> None:
        if not self.unable_for and reasons == self.reasons and not any(reasons.values()):
            return
        self.reasons = reasons
        for rule in [rule for rule in self.unable_for if rule not in reasons]:
            del self.unable_for[rule]
            journal.clear("rule_removed", KIND, rule)
        for rule, reason in reasons.items():
            seconds = self.unable_for.get(rule, 0)
            if reason and reason != NEW_VIEW:
                total = self.totals.setdefault(rule, {})
                total[reason] = total.get(reason, 0) + step
            if reason and reason not in (NEW_VIEW, NO_PICTURE):
                self.unable_for[rule] = min(seconds + step, limit.UNABLE_SECONDS)
                if seconds + step >= limit.UNABLE_SECONDS:
                    journal.raise_alarm(KIND, rule, Details(rule=rule, reason=reason))
            elif not reason and rule in self.unable_for:
                self.unable_for[rule] -= step * (limit.FORGIVENESS if journal.is_open(KIND, rule) else 1)
                if self.unable_for[rule] <= 0:
                    del self.unable_for[rule]
                    journal.clear("rule_working", KIND, rule)


def reasons_for(scene: Scene, view: View | None, coverage: Coverage, drive: int, *, obscured: bool) -> dict[str, str]:
    rules = scene.settings.rules
    of_flow, of_landmarks = _of_the_view(view, scene, drive) if view else ("", "")
    of_class = "" if scene.has_material_class else "no_material_class"
    of_tracks = of_class or ("too_few_frames" if coverage.too_few_frames else "")
    of_boxes = of_tracks or ("model_sees_nothing" if coverage.model_sees_nothing else "")
    every = {
        "retention": of_flow if view else of_class,
        "blockage": of_flow if view else of_class,
        "count": of_boxes,
        "belt": of_flow if view else "no_pixels",
        "speed_advice": of_boxes or of_flow,
        "size": of_boxes,
        "mask": "",
        "gangue": "",
        "presence": "",
    }
    reasons = {rule: reason for rule, reason in every.items() if getattr(rules, rule)}
    if view and rules.camera_moved.enabled:
        reasons["camera_moved"] = of_landmarks
    if obscured:
        reasons = dict.fromkeys(reasons, NO_PICTURE)
    return reasons | {"camera_blind": ""} if view else reasons


def _of_the_view(view: View, scene: Scene, drive: int) -> tuple[str, str]:
    """Return why the flow cannot be judged, and why the landmarks cannot."""
    waiting = scene.clock - view.began_at < limit.LEARNING_SECONDS or drive == DRIVE_STOPPED
    if view.out_of_place_since is not None:
        return NEW_VIEW, ""
    if needs_flow(scene.settings.rules) and not view.flow.is_learnt:
        return (NEW_VIEW, NEW_VIEW) if waiting else ("no_motion", "no_motion")
    of_landmarks = (
        ""
        if view.background.has_landmarks
        else NEW_VIEW
        if view.background.judged < limit.LANDMARK_SAMPLES
        else "no_landmarks"
    )
    return NEW_VIEW if waiting and view.belt.trouble else view.belt.trouble, of_landmarks
