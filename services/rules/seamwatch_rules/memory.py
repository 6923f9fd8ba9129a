"""All that a camera's rules remember. It is saved as JSON: a change needs a new `STATE_FORMAT` and a migration."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from seamwatch.alarm_kinds import class_of
from seamwatch.v1.events_pb2 import Event
from seamwatch_rules.belt import Belt
from seamwatch_rules.belt_picture import BeltPicture
from seamwatch_rules.blockage import Blockage
from seamwatch_rules.camera_blind import CameraBlind
from seamwatch_rules.camera_moved import CameraMoved
from seamwatch_rules.count import Count
from seamwatch_rules.gangue import Gangue
from seamwatch_rules.journal import OpenAlarm
from seamwatch_rules.mask import Mask
from seamwatch_rules.presence import Presence
from seamwatch_rules.retention import Retention
from seamwatch_rules.size import KIND as SIZE
from seamwatch_rules.size import Size
from seamwatch_rules.speed_advice import SpeedAdvice

STATE_FORMAT = 1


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
    belt_picture: BeltPicture = field(default_factory=BeltPicture)
    belt: Belt = field(default_factory=Belt)
    speed_advice: SpeedAdvice = field(default_factory=SpeedAdvice)
    camera_blind: CameraBlind = field(default_factory=CameraBlind)
    camera_moved: CameraMoved = field(default_factory=CameraMoved)


MEMORY_JSON = TypeAdapter(Memory)
