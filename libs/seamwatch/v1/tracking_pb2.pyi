from seamwatch.v1 import tracks_pb2 as _tracks_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TrackRequest(_message.Message):
    __slots__ = ("updates",)
    UPDATES_FIELD_NUMBER: _ClassVar[int]
    updates: _containers.RepeatedCompositeFieldContainer[SessionUpdate]
    def __init__(self, updates: _Optional[_Iterable[_Union[SessionUpdate, _Mapping]]] = ...) -> None: ...

class SessionUpdate(_message.Message):
    __slots__ = ("session", "camera", "observations", "close")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    session: int
    camera: str
    observations: _containers.RepeatedCompositeFieldContainer[_tracks_pb2.Observation]
    close: bool
    def __init__(self, session: _Optional[int] = ..., camera: _Optional[str] = ..., observations: _Optional[_Iterable[_Union[_tracks_pb2.Observation, _Mapping]]] = ..., close: _Optional[bool] = ...) -> None: ...

class TrackReply(_message.Message):
    __slots__ = ("acknowledgements",)
    ACKNOWLEDGEMENTS_FIELD_NUMBER: _ClassVar[int]
    acknowledgements: _containers.RepeatedCompositeFieldContainer[Acknowledgement]
    def __init__(self, acknowledgements: _Optional[_Iterable[_Union[Acknowledgement, _Mapping]]] = ...) -> None: ...

class Acknowledgement(_message.Message):
    __slots__ = ("time_us", "frames_offset", "observations", "session", "fault", "lasting")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    FRAMES_OFFSET_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    LASTING_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    frames_offset: int
    observations: int
    session: int
    fault: str
    lasting: bool
    def __init__(self, time_us: _Optional[int] = ..., frames_offset: _Optional[int] = ..., observations: _Optional[int] = ..., session: _Optional[int] = ..., fault: _Optional[str] = ..., lasting: _Optional[bool] = ...) -> None: ...
