"""All that a camera's rules remember. It is saved as JSON: a change needs a new `STATE_FORMAT` and a migration."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from seamwatch_rules.blockage import Blockage
from seamwatch_rules.count import Count
from seamwatch_rules.journal import OpenAlarm
from seamwatch_rules.retention import Retention

STATE_FORMAT = 1


@dataclass
class Totals:
    frames: int = 0
    forward: int = 0
    backward: int = 0


@dataclass
class Memory:
    totals: Totals = field(default_factory=Totals)
    in_view: int = 0
    ended: str | None = None
    """Once a recording has ended: its fault, or empty."""
    analysed_us: int = 0
    last_frame_us: int = 0
    model_version: str = ""
    alarms: list[OpenAlarm] = field(default_factory=list)
    retention: Retention = field(default_factory=Retention)
    blockage: Blockage = field(default_factory=Blockage)
    count: Count = field(default_factory=Count)


MEMORY_JSON = TypeAdapter(Memory)
