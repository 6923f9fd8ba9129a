from seamwatch.v1 import frames_pb2 as _frames_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Observation(_message.Message):
    __slots__ = ("time_us", "stamp", "detections", "no_video", "end", "gap", "frames_offset", "sight", "drive", "view", "repeated", "keyframe_checksums")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    STAMP_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    NO_VIDEO_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    GAP_FIELD_NUMBER: _ClassVar[int]
    FRAMES_OFFSET_FIELD_NUMBER: _ClassVar[int]
    SIGHT_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    KEYFRAME_CHECKSUMS_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    stamp: _frames_pb2.Stamp
    detections: _frames_pb2.Detections
    no_video: _frames_pb2.NoVideo
    end: _frames_pb2.End
    gap: str
    frames_offset: int
    sight: Sight
    drive: _frames_pb2.Drive
    view: ViewSample
    repeated: bool
    keyframe_checksums: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, time_us: _Optional[int] = ..., stamp: _Optional[_Union[_frames_pb2.Stamp, _Mapping]] = ..., detections: _Optional[_Union[_frames_pb2.Detections, _Mapping]] = ..., no_video: _Optional[_Union[_frames_pb2.NoVideo, _Mapping]] = ..., end: _Optional[_Union[_frames_pb2.End, _Mapping]] = ..., gap: _Optional[str] = ..., frames_offset: _Optional[int] = ..., sight: _Optional[_Union[Sight, _Mapping]] = ..., drive: _Optional[_Union[_frames_pb2.Drive, str]] = ..., view: _Optional[_Union[ViewSample, _Mapping]] = ..., repeated: _Optional[bool] = ..., keyframe_checksums: _Optional[_Iterable[int]] = ...) -> None: ...

class ViewSample(_message.Message):
    __slots__ = ("time_us", "jpeg", "width", "height", "shifts", "interval_us")
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_US_FIELD_NUMBER: _ClassVar[int]
    time_us: int
    jpeg: bytes
    width: int
    height: int
    shifts: bytes
    interval_us: int
    def __init__(self, time_us: _Optional[int] = ..., jpeg: _Optional[bytes] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., shifts: _Optional[bytes] = ..., interval_us: _Optional[int] = ...) -> None: ...

class Sight(_message.Message):
    __slots__ = ("brightness", "detail", "high_detail", "peak_detail", "thumbnail", "keyframe_checksums", "motion")
    BRIGHTNESS_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    HIGH_DETAIL_FIELD_NUMBER: _ClassVar[int]
    PEAK_DETAIL_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    KEYFRAME_CHECKSUMS_FIELD_NUMBER: _ClassVar[int]
    MOTION_FIELD_NUMBER: _ClassVar[int]
    brightness: float
    detail: float
    high_detail: float
    peak_detail: float
    thumbnail: bytes
    keyframe_checksums: _containers.RepeatedScalarFieldContainer[int]
    motion: Motion
    def __init__(self, brightness: _Optional[float] = ..., detail: _Optional[float] = ..., high_detail: _Optional[float] = ..., peak_detail: _Optional[float] = ..., thumbnail: _Optional[bytes] = ..., keyframe_checksums: _Optional[_Iterable[int]] = ..., motion: _Optional[_Union[Motion, _Mapping]] = ...) -> None: ...

class Motion(_message.Message):
    __slots__ = ("interval_us", "shifts", "details")
    INTERVAL_US_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    interval_us: int
    shifts: bytes
    details: bytes
    def __init__(self, interval_us: _Optional[int] = ..., shifts: _Optional[bytes] = ..., details: _Optional[bytes] = ...) -> None: ...

class TrackRecord(_message.Message):
    __slots__ = ("observation", "tracks")
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    observation: Observation
    tracks: Tracks
    def __init__(self, observation: _Optional[_Union[Observation, _Mapping]] = ..., tracks: _Optional[_Union[Tracks, _Mapping]] = ...) -> None: ...

class Tracks(_message.Message):
    __slots__ = ("ids", "boxes", "detections", "classes", "confirmed")
    IDS_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    CONFIRMED_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    boxes: _containers.RepeatedScalarFieldContainer[float]
    detections: _containers.RepeatedScalarFieldContainer[int]
    classes: _containers.RepeatedScalarFieldContainer[int]
    confirmed: _containers.RepeatedCompositeFieldContainer[Confirmation]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., boxes: _Optional[_Iterable[float]] = ..., detections: _Optional[_Iterable[int]] = ..., classes: _Optional[_Iterable[int]] = ..., confirmed: _Optional[_Iterable[_Union[Confirmation, _Mapping]]] = ...) -> None: ...

class Confirmation(_message.Message):
    __slots__ = ("id", "first_box")
    ID_FIELD_NUMBER: _ClassVar[int]
    FIRST_BOX_FIELD_NUMBER: _ClassVar[int]
    id: int
    first_box: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, id: _Optional[int] = ..., first_box: _Optional[_Iterable[float]] = ...) -> None: ...

class TrackerState(_message.Message):
    __slots__ = ("format", "time_us", "stamp", "frame_time_us", "next_id", "tracks", "galleries", "flow", "aspect")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    STAMP_FIELD_NUMBER: _ClassVar[int]
    FRAME_TIME_US_FIELD_NUMBER: _ClassVar[int]
    NEXT_ID_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    GALLERIES_FIELD_NUMBER: _ClassVar[int]
    FLOW_FIELD_NUMBER: _ClassVar[int]
    ASPECT_FIELD_NUMBER: _ClassVar[int]
    format: int
    time_us: int
    stamp: _frames_pb2.Stamp
    frame_time_us: int
    next_id: int
    tracks: _containers.RepeatedScalarFieldContainer[float]
    galleries: _containers.RepeatedScalarFieldContainer[bytes]
    flow: _containers.RepeatedScalarFieldContainer[float]
    aspect: float
    def __init__(self, format: _Optional[int] = ..., time_us: _Optional[int] = ..., stamp: _Optional[_Union[_frames_pb2.Stamp, _Mapping]] = ..., frame_time_us: _Optional[int] = ..., next_id: _Optional[int] = ..., tracks: _Optional[_Iterable[float]] = ..., galleries: _Optional[_Iterable[bytes]] = ..., flow: _Optional[_Iterable[float]] = ..., aspect: _Optional[float] = ...) -> None: ...
