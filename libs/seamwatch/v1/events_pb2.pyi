from seamwatch.v1 import frames_pb2 as _frames_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Event(_message.Message):
    __slots__ = ("id", "camera", "kind", "state", "time_us", "subject", "clears", "recording", "details", "versions")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Event.State]
        STATE_RAISED: _ClassVar[Event.State]
        STATE_CLEARED: _ClassVar[Event.State]
    STATE_UNSPECIFIED: Event.State
    STATE_RAISED: Event.State
    STATE_CLEARED: Event.State
    ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    CLEARS_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    id: str
    camera: str
    kind: str
    state: Event.State
    time_us: int
    subject: str
    clears: str
    recording: _frames_pb2.Recording
    details: Details
    versions: Versions
    def __init__(self, id: _Optional[str] = ..., camera: _Optional[str] = ..., kind: _Optional[str] = ..., state: _Optional[_Union[Event.State, str]] = ..., time_us: _Optional[int] = ..., subject: _Optional[str] = ..., clears: _Optional[str] = ..., recording: _Optional[_Union[_frames_pb2.Recording, _Mapping]] = ..., details: _Optional[_Union[Details, _Mapping]] = ..., versions: _Optional[_Union[Versions, _Mapping]] = ...) -> None: ...

class Details(_message.Message):
    __slots__ = ("direction", "label", "track", "box", "reason", "lumps", "seconds", "value", "share", "millimetres", "metres_a_second", "rule", "alarm", "who", "why", "raised_us", "test")
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    LUMPS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    MILLIMETRES_FIELD_NUMBER: _ClassVar[int]
    METRES_A_SECOND_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    ALARM_FIELD_NUMBER: _ClassVar[int]
    WHO_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    RAISED_US_FIELD_NUMBER: _ClassVar[int]
    TEST_FIELD_NUMBER: _ClassVar[int]
    direction: str
    label: str
    track: int
    box: _containers.RepeatedScalarFieldContainer[float]
    reason: str
    lumps: int
    seconds: float
    value: str
    share: float
    millimetres: int
    metres_a_second: float
    rule: str
    alarm: str
    who: str
    why: str
    raised_us: int
    test: bool
    def __init__(self, direction: _Optional[str] = ..., label: _Optional[str] = ..., track: _Optional[int] = ..., box: _Optional[_Iterable[float]] = ..., reason: _Optional[str] = ..., lumps: _Optional[int] = ..., seconds: _Optional[float] = ..., value: _Optional[str] = ..., share: _Optional[float] = ..., millimetres: _Optional[int] = ..., metres_a_second: _Optional[float] = ..., rule: _Optional[str] = ..., alarm: _Optional[str] = ..., who: _Optional[str] = ..., why: _Optional[str] = ..., raised_us: _Optional[int] = ..., test: _Optional[bool] = ...) -> None: ...

class Versions(_message.Message):
    __slots__ = ("software", "model", "settings")
    SOFTWARE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    software: str
    model: str
    settings: str
    def __init__(self, software: _Optional[str] = ..., model: _Optional[str] = ..., settings: _Optional[str] = ...) -> None: ...

class RulesState(_message.Message):
    __slots__ = ("format", "time_us", "stamp", "memory_json")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    STAMP_FIELD_NUMBER: _ClassVar[int]
    MEMORY_JSON_FIELD_NUMBER: _ClassVar[int]
    format: int
    time_us: int
    stamp: _frames_pb2.Stamp
    memory_json: bytes
    def __init__(self, format: _Optional[int] = ..., time_us: _Optional[int] = ..., stamp: _Optional[_Union[_frames_pb2.Stamp, _Mapping]] = ..., memory_json: _Optional[bytes] = ...) -> None: ...
