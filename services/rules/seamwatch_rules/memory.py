"""All that a camera's rules remember. It is saved as JSON: a change to a field needs a migration in `snapshots`."""

from dataclasses import dataclass, field

from seamwatch.alarm_kinds import class_of
from seamwatch.times import SECOND
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_rules.belt import Belt
from seamwatch_rules.blockage import Blockage
from seamwatch_rules.camera_blind import CameraBlind
from seamwatch_rules.camera_moved import CameraMoved
from seamwatch_rules.count import Count
from seamwatch_rules.coverage import Coverage
from seamwatch_rules.gangue import Gangue
from seamwatch_rules.journal import OpenAlarm
from seamwatch_rules.mask import Mask
from seamwatch_rules.presence import Presence
from seamwatch_rules.retention import Retention
from seamwatch_rules.rule_states import RuleStates
from seamwatch_rules.size import KIND as SIZE
from seamwatch_rules.size import Size
from seamwatch_rules.speed_advice import SpeedAdvice
from seamwatch_rules.view.patches import Patches
from seamwatch_rules.view.view import View


@dataclass
class Totals:
    frames: int = 0
    forward: int = 0
    backward: int = 0
    sizes: dict[str, int] = field(default_factory=dict)
    raised: dict[str, tuple[int, str]] = field(default_factory=dict)
    """By kind: how many alarms there have been, and the latest, serialised, in hexadecimal."""
    raised_by_class: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The same for each class of `presence`."""

    def add(self, event: Event) -> None:
        self.forward += event.details.direction == "forward"
        self.backward += event.details.direction == "backward"
        if event.kind == SIZE:
            self.sizes[event.details.value] = self.sizes.get(event.details.value, 0) + 1
        if event.state == Event.STATE_RAISED:
            self.raised[event.kind] = self.raised.get(event.kind, (0,))[0] + 1, event.SerializeToString().hex()
            if label := class_of(event):
                self.raised_by_class[label] = self.raised_by_class.get(label, (0,))[0] + 1, self.raised[event.kind][1]


@dataclass
class Memory:
    totals: Totals = field(default_factory=Totals)
    in_view: int = 0
    ended: str | None = None
    """Once a recording has ended: its fault, or empty."""
    analysed_us: int = 0
    obscured_us: int = 0
    """The part of `analysed_us` in which the picture was of no use."""
    repeated_us: int = 0
    """Since the last frame that was new."""
    aspect: float = 0
    drive: int = 0
    last_frame_us: int = 0
    model_version: str = ""
    alarms: list[OpenAlarm] = field(default_factory=list)
    retention: Retention = field(default_factory=Retention)
    blockage: Blockage = field(default_factory=Blockage)
    count: Count = field(default_factory=Count)
    mask: Mask = field(default_factory=Mask)
    gangue: Gangue = field(default_factory=Gangue)
    presence: Presence = field(default_factory=Presence)
    size: Size = field(default_factory=Size)
    view: View = field(default_factory=View)
    coverage: Coverage = field(default_factory=Coverage)
    rule_states: RuleStates = field(default_factory=RuleStates)
    belt: Belt = field(default_factory=Belt)
    speed_advice: SpeedAdvice = field(default_factory=SpeedAdvice)
    camera_blind: CameraBlind = field(default_factory=CameraBlind)
    camera_moved: CameraMoved = field(default_factory=CameraMoved)

    @property
    def clock(self) -> float:
        """Seconds of useful video. It stands still in a gap or a blind spell, so no timer counts one."""
        return (self.analysed_us - self.obscured_us) / SECOND

    @property
    def seen_view(self) -> View | None:
        """Recorded detections have none."""
        return self.view if self.view.size else None

    def aspect_for(self, detections: Detections) -> float:
        """A picture of another shape still shows the same view, so places keep their units while any is held."""
        if not self.aspect or not (self.in_view or self.retention.stalls or self.alarms):
            self.aspect = detections.width / detections.height
        return self.aspect

    def blank_view(self) -> View:
        return View(size=self.view.size, began_at=self.clock, patches=Patches(count=self.view.patches.count))

    def forget_view(self) -> None:
        """What was learnt of another view would keep the camera blind, or its belt slow, for ever."""
        self.view = self.blank_view()
        self.belt, self.coverage = Belt(planned_at=self.belt.planned_at), Coverage()
