"""A camera's tags: each one's name in OPC UA, its place in the camera's Modbus block, and the source of its value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from seamwatch.alarm_kinds import ALARM_KINDS
from seamwatch.site import Camera
from seamwatch.v1.status_pb2 import Annunciation, CameraStatus

Value = bool | int | float | str | None
"""None is a value that is not known."""
Type = Literal["Boolean", "UInt16", "UInt32", "Float", "String"]

BLOCK = 100
"""Registers for each slot. Block 0 is the gateway's own."""
GANGUE_STATES = {"coal": 1, "mixed": 2, "gangue": 3}
FIRST_SEQUENCE = 40


@dataclass(frozen=True)
class Tag:
    name: str
    type: Type
    register: int | None
    """Within the block. A UInt32 takes two, high word first."""
    description: str
    read: Callable[[CameraStatus], Value] = lambda _: None
    rule: str | None = None
    bit: int | None = None
    scale: int = 1
    """What a Float is multiplied by in its register."""
    alarm: str | None = None
    input: Literal["drive", "acknowledge"] | None = None


def _optional(field: str) -> Callable[[CameraStatus], Value]:
    return lambda status: getattr(status, field) if status.HasField(field) else None


def _sized(size: str, status: CameraStatus) -> int:
    return status.sizes.get(size, 0)


def _of_alarm(kind: str, read: Callable[[Annunciation], Value], status: CameraStatus) -> Value:
    return read(next((each for each in status.annunciations if each.kind == kind), Annunciation()))


def _alarm_tags() -> Iterator[Tag]:
    flags: dict[str, tuple[int, str, Callable[[Annunciation], Value]]] = {
        "Active": (10, "An alarm is open, shelved or not", lambda a: a.open > 0),
        "NeedsAction": (12, "Unacknowledged, and neither shelved nor covered by a blockage", lambda a: a.needs_action),
        "Shelved": (14, "Shelved by an operator", lambda a: a.HasField("shelving")),
        "Test": (16, "It is open only as a test", lambda a: a.open > 0 and a.latest.details.test),
    }
    for index, (kind, facts) in enumerate(ALARM_KINDS.items()):
        tag = partial(Tag, rule=facts.rule, alarm=kind)
        for name, (register, description, read) in flags.items():
            yield tag(
                f"Alarms.{kind}.{name}", "Boolean", register, description, partial(_of_alarm, kind, read), bit=index
            )
        sequence = partial(_of_alarm, kind, lambda a: a.sequence)
        yield tag(f"Alarms.{kind}.Sequence", "UInt16", FIRST_SEQUENCE + index, "Rises with each alarm", sequence)


QUALITIES = "0 unknown, 1 good, 2 stale, 3 offline, 4 fault, 5 ended, 6 blind. Trust the rest only at 1"
AGE = Tag("AgeSeconds", "Float", 2, "The age of the last analysed frame", _optional("age_seconds"), scale=10)
TAGS = (
    Tag("Quality", "UInt16", 0, QUALITIES, lambda s: s.quality),
    Tag("Heartbeat", "UInt16", 1, "Rises with each analysed frame", lambda s: s.heartbeat),
    AGE,
    Tag("Advice", "UInt16", 3, "0 unknown, 1 stop, 2 low, 3 high", lambda s: s.advice, "speed_advice"),
    Tag("LumpsInView", "UInt16", 4, "Tracked in the zone", lambda s: s.lumps_in_view),
    Tag("LumpsRetained", "UInt16", 5, "Standing still", lambda s: s.lumps_retained),
    Tag("Forward", "UInt32", 6, "Crossings in all", lambda s: s.forward, "count"),
    Tag("Backward", "UInt32", 8, "Crossings in all", lambda s: s.backward, "count"),
    Tag("Belt", "UInt16", 20, "0 unknown, 1 running, 2 still", lambda s: s.belt, "belt"),
    Tag("BeltSpeed", "Float", 21, "Metres a second", _optional("belt_metres_a_second"), "belt", scale=1000),
    Tag("Drive", "UInt16", 22, "As last heard: 0 unknown, 1 running, 2 stopped", lambda s: s.drive, "belt"),
    Tag(
        "GangueState",
        "UInt16",
        23,
        "0 unknown, 1 coal, 2 mixed, 3 gangue",
        lambda s: GANGUE_STATES.get(s.gangue_state, 0),
        "gangue",
    ),
    Tag("GangueShare", "Float", 24, "Rock's share, from 0 to 1", _optional("gangue_share"), "gangue", scale=1000),
    Tag("Sizes.Small", "UInt32", 26, "Lumps in all", partial(_sized, "small"), "size"),
    Tag("Sizes.Medium", "UInt32", 28, "Lumps in all", partial(_sized, "medium"), "size"),
    Tag("Sizes.Large", "UInt32", 30, "Lumps in all", partial(_sized, "large"), "size"),
    Tag("Fault", "String", None, "Why the quality is not good", lambda s: s.fault),
    *_alarm_tags(),
    Tag("Inputs.Drive", "UInt16", 90, "Write every few seconds: 1 running, 2 stopped, 0 unknown", input="drive"),
    Tag("Inputs.Acknowledge", "UInt16", 91, "Write the bits of the alarms to acknowledge", input="acknowledge"),
)


def tags_of(camera: Camera) -> list[Tag]:
    return [
        tag
        for tag in TAGS
        if (tag.rule is None or getattr(camera.rules, tag.rule)) and (tag.input is None or tag.input in camera.inputs)
    ]


def node_name(camera: Camera, tag: Tag) -> str:
    """No tag's name holds a slash, so no two cameras can share a node."""
    return f"{camera.id}/{tag.name}"


def wrapped(tag: Tag, value: Value) -> Value:
    """Counters start again at 0 past their type's range."""
    return value % 2 ** int(tag.type[4:]) if isinstance(value, int) and tag.type.startswith("UInt") else value
