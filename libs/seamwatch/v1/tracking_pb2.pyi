from seamwatch.v1 import tracks_pb2 as _tracks_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TrackRequest(_message.Message):
    __slots__ = ("camera", "observations")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    camera: str
    observations: _containers.RepeatedCompositeFieldContainer[_tracks_pb2.Observation]
    def __init__(self, camera: _Optional[str] = ..., observations: _Optional[_Iterable[_Union[_tracks_pb2.Observation, _Mapping]]] = ...) -> None: ...

class Acknowledgement(_message.Message):
    __slots__ = ("time_us", "frames_offset", "observations")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    FRAMES_OFFSET_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    frames_offset: int
    observations: int
    def __init__(self, time_us: _Optional[int] = ..., frames_offset: _Optional[int] = ..., observations: _Optional[int] = ...) -> None: ...
