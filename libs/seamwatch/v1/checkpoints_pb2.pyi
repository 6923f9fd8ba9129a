from seamwatch.v1 import events_pb2 as _events_pb2
from seamwatch.v1 import tracks_pb2 as _tracks_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Position(_message.Message):
    __slots__ = ("offset", "checksum")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    offset: int
    checksum: int
    def __init__(self, offset: _Optional[int] = ..., checksum: _Optional[int] = ...) -> None: ...

class Checkpoint(_message.Message):
    __slots__ = ("position", "tracker", "rules")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TRACKER_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    position: Position
    tracker: _tracks_pb2.TrackerState
    rules: _events_pb2.RulesState
    def __init__(self, position: _Optional[_Union[Position, _Mapping]] = ..., tracker: _Optional[_Union[_tracks_pb2.TrackerState, _Mapping]] = ..., rules: _Optional[_Union[_events_pb2.RulesState, _Mapping]] = ...) -> None: ...
