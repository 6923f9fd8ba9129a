from seamwatch.v1 import frames_pb2 as _frames_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Observation(_message.Message):
    __slots__ = ("time_us", "stamp", "detections", "no_video", "end", "gap")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    STAMP_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    NO_VIDEO_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    GAP_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    stamp: _frames_pb2.Stamp
    detections: _frames_pb2.Detections
    no_video: _frames_pb2.NoVideo
    end: _frames_pb2.End
    gap: str
    def __init__(self, time_us: _Optional[int] = ..., stamp: _Optional[_Union[_frames_pb2.Stamp, _Mapping]] = ..., detections: _Optional[_Union[_frames_pb2.Detections, _Mapping]] = ..., no_video: _Optional[_Union[_frames_pb2.NoVideo, _Mapping]] = ..., end: _Optional[_Union[_frames_pb2.End, _Mapping]] = ..., gap: _Optional[str] = ...) -> None: ...

class TrackRecord(_message.Message):
    __slots__ = ("observation", "tracks")
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    observation: Observation
    tracks: _containers.RepeatedCompositeFieldContainer[Track]
    def __init__(self, observation: _Optional[_Union[Observation, _Mapping]] = ..., tracks: _Optional[_Iterable[_Union[Track, _Mapping]]] = ...) -> None: ...

class Track(_message.Message):
    __slots__ = ("id", "box", "first_box", "detection", "label")
    ID_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    FIRST_BOX_FIELD_NUMBER: _ClassVar[int]
    DETECTION_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    id: int
    box: _containers.RepeatedScalarFieldContainer[float]
    first_box: _containers.RepeatedScalarFieldContainer[float]
    detection: int
    label: str
    def __init__(self, id: _Optional[int] = ..., box: _Optional[_Iterable[float]] = ..., first_box: _Optional[_Iterable[float]] = ..., detection: _Optional[int] = ..., label: _Optional[str] = ...) -> None: ...

class TrackerState(_message.Message):
    __slots__ = ("format", "time_us", "stamp", "frame_time_us", "next_id", "tracks", "galleries", "flow")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    STAMP_FIELD_NUMBER: _ClassVar[int]
    FRAME_TIME_US_FIELD_NUMBER: _ClassVar[int]
    NEXT_ID_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    GALLERIES_FIELD_NUMBER: _ClassVar[int]
    FLOW_FIELD_NUMBER: _ClassVar[int]
    format: int
    time_us: int
    stamp: _frames_pb2.Stamp
    frame_time_us: int
    next_id: int
    tracks: _containers.RepeatedScalarFieldContainer[float]
    galleries: _containers.RepeatedScalarFieldContainer[bytes]
    flow: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, format: _Optional[int] = ..., time_us: _Optional[int] = ..., stamp: _Optional[_Union[_frames_pb2.Stamp, _Mapping]] = ..., frame_time_us: _Optional[int] = ..., next_id: _Optional[int] = ..., tracks: _Optional[_Iterable[float]] = ..., galleries: _Optional[_Iterable[bytes]] = ..., flow: _Optional[_Iterable[float]] = ...) -> None: ...
