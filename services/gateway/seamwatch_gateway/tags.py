"""A camera's tags: each one's name in OPC UA, its place in the camera's Modbus block, and the source of its value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Literal

from seamwatch.alarm_kinds import ALARM_KINDS, PRESENCE
from seamwatch.rule_reasons import REASONS
from seamwatch.rule_states import RULES, rules_on
from seamwatch.site import Camera
from seamwatch.v1.status_pb2 import Annunciation, CameraStatus, RuleStatus

Value = bool | int | float | str | None
"""None is a value that is not known."""
Type = Literal["Boolean", "UInt16", "UInt32", "Float", "String"]

BLOCK = 100
"""Registers for each slot. Block 0 is the gateway's own."""
GANGUE_STATES = {"coal": 1, "mixed": 2, "gangue": 3}
FIRST_CLASS_FLAG, FIRST_SEQUENCE, FIRST_RULE = 32, 40, 60
REGISTER_BITS = 16
UNKNOWN = 0xFFFF
REASON_NUMBERS = {reason: number for number, reason in enumerate(["", *REASONS])}
FLAGS: dict[str, tuple[int, str, Callable[[Annunciation], Value]]] = {
    "Active": (10, "An alarm is open, shelved or not", lambda a: a.open > 0),
    "NeedsAction": (12, "Unacknowledged, and neither shelved nor covered by a blockage", lambda a: a.needs_action),
    "Shelved": (14, "Shelved by an operator", lambda a: a.HasField("shelving")),
    "Test": (16, "It is open only as a test", lambda a: a.open > 0 and a.latest.details.test),
}


@dataclass(frozen=True)
class Tag:
    name: str
    type: Type
    register: int | None
    """Within the block. A UInt32 takes two, high word first."""
    description: str
    read: Callable[[CameraStatus], Value] = field(default=lambda _: None, compare=False)
    rule: str | None = None
    """What a camera needs to have it: a rule that is on, or `watches_belt`."""
    bit: int | None = None
    scale: int = 1
    """What a Float is multiplied by in its register."""
    alarm: str | None = None
    input: Literal["drive", "acknowledge"] | None = None
    label: str = ""
    """The class of `alarm` that it is about."""
    bit_labels: tuple[str, ...] = ()
    """The classes that an input's bits stand for, where they are not kinds."""


def _optional(name: str) -> Callable[[CameraStatus], Value]:
    return lambda status: getattr(status, name) if status.HasField(name) else None


def _sized(size: str, status: CameraStatus) -> int:
    return status.sizes.get(size, 0)


def _of_alarm(kind: str, read: Callable[[Annunciation], Value], status: CameraStatus) -> Value:
    return read(next((each for each in status.annunciations if each.kind == kind), Annunciation()))


def _of_class(label: str, read: Callable[[Annunciation], Value], status: CameraStatus) -> Value:
    def read_class(whole: Annunciation) -> Value:
        never_raised = Annunciation(shelving=whole.shelving if whole.HasField("shelving") else None)
        return read(next((each for each in whole.classes if each.label == label), never_raised))

    return _of_alarm(PRESENCE, read_class, status)


def _of_rule(rule: str, read: Callable[[RuleStatus], Value], status: CameraStatus) -> Value:
    return read(next((each for each in status.rules if each.rule == rule), RuleStatus()))


def _rule_tags() -> Iterator[Tag]:
    states = "0 unknown, 1 working, 2 learning, 3 cannot tell. No alarm means all clear only at 1"
    reasons = ", ".join(f"{number} {reason or 'none'}" for reason, number in REASON_NUMBERS.items())
    for index, rule in enumerate(RULES):
        state = partial(_of_rule, rule, lambda each: each.state)
        reason = partial(_of_rule, rule, lambda each: REASON_NUMBERS.get(each.reason, UNKNOWN))
        yield Tag(f"Rules.{rule}.State", "UInt16", FIRST_RULE + 2 * index, states, state, rule)
        yield Tag(f"Rules.{rule}.Reason", "UInt16", FIRST_RULE + 2 * index + 1, reasons, reason, rule)


def _alarm_tags() -> Iterator[Tag]:
    for index, (kind, facts) in enumerate(ALARM_KINDS.items()):
        tag = partial(Tag, rule=facts.rule, alarm=kind)
        for name, (register, description, read) in FLAGS.items():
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
    Tag("Belt", "UInt16", 20, "0 unknown, 1 running, 2 still", lambda s: s.belt, "watches_belt"),
    Tag("BeltSpeed", "Float", 21, "Metres a second", _optional("belt_metres_a_second"), "belt", scale=1000),
    Tag("Drive", "UInt16", 22, "As last heard: 0 unknown, 1 running, 2 stopped", lambda s: s.drive, "watches_belt"),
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
    *_rule_tags(),
    Tag("Inputs.Drive", "UInt16", 90, "Write every few seconds: 1 running, 2 stopped, 0 unknown", input="drive"),
    Tag("Inputs.Acknowledge", "UInt16", 91, "Write the bits of the alarms to acknowledge", input="acknowledge"),
)


@lru_cache(maxsize=1024)
def class_tags(labels: tuple[str, ...]) -> tuple[Tag, ...]:
    """A class's bit is its place in `labels`. Those past a register's bits are in OPC UA only."""
    tags = []
    for index, label in enumerate(labels):
        stem = f"Alarms.{PRESENCE}.{label.replace('%', '%25').replace('/', '%2F')}"
        tag, bit = partial(Tag, alarm=PRESENCE, label=label), index if index < REGISTER_BITS else None
        for offset, (name, (_, description, read)) in enumerate(FLAGS.items()):
            register = None if bit is None else FIRST_CLASS_FLAG + offset
            tags.append(
                tag(f"{stem}.{name}", "Boolean", register, description, partial(_of_class, label, read), bit=bit)
            )
        sequence = partial(_of_class, label, lambda a: a.sequence)
        tags.append(tag(f"{stem}.Sequence", "UInt16", None, "Rises with each alarm", sequence))
    if labels:
        how = "Write the bits of the classes to acknowledge"
        tags.append(Tag("Inputs.AcknowledgePresence", "UInt16", 92, how, input="acknowledge", bit_labels=labels))
    return tuple(tags)


def tags_of(camera: Camera) -> list[Tag]:
    rules = camera.rules
    met = {None, *rules_on(rules), *(["watches_belt"] if rules.watches_belt else [])}
    every = (*TAGS, *class_tags(rules.presence_labels))
    return [tag for tag in every if tag.rule in met and (tag.input is None or tag.input in camera.inputs)]


def node_name(camera: Camera, tag: Tag) -> str:
    """No tag's name holds a slash, so no two cameras can share a node."""
    return f"{camera.id}/{tag.name}"


def wrapped(tag: Tag, value: Value) -> Value:
    """Counters start again at 0 past their type's range."""
    return value % 2 ** int(tag.type[4:]) if isinstance(value, int) and tag.type.startswith("UInt") else value
