from seamwatch.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CameraStatus(_message.Message):
    __slots__ = ("camera", "name", "quality", "fault", "time_us", "frame_time_us", "age_seconds", "heartbeat", "lumps_in_view", "lumps_retained", "forward", "backward", "alarms", "is_recording")
    class Quality(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        QUALITY_UNKNOWN: _ClassVar[CameraStatus.Quality]
        QUALITY_GOOD: _ClassVar[CameraStatus.Quality]
        QUALITY_STALE: _ClassVar[CameraStatus.Quality]
        QUALITY_OFFLINE: _ClassVar[CameraStatus.Quality]
        QUALITY_FAULT: _ClassVar[CameraStatus.Quality]
        QUALITY_ENDED: _ClassVar[CameraStatus.Quality]
    QUALITY_UNKNOWN: CameraStatus.Quality
    QUALITY_GOOD: CameraStatus.Quality
    QUALITY_STALE: CameraStatus.Quality
    QUALITY_OFFLINE: CameraStatus.Quality
    QUALITY_FAULT: CameraStatus.Quality
    QUALITY_ENDED: CameraStatus.Quality
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    FRAME_TIME_US_FIELD_NUMBER: _ClassVar[int]
    AGE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    LUMPS_IN_VIEW_FIELD_NUMBER: _ClassVar[int]
    LUMPS_RETAINED_FIELD_NUMBER: _ClassVar[int]
    FORWARD_FIELD_NUMBER: _ClassVar[int]
    BACKWARD_FIELD_NUMBER: _ClassVar[int]
    ALARMS_FIELD_NUMBER: _ClassVar[int]
    IS_RECORDING_FIELD_NUMBER: _ClassVar[int]
    camera: str
    name: str
    quality: CameraStatus.Quality
    fault: str
    time_us: int
    frame_time_us: int
    age_seconds: float
    heartbeat: int
    lumps_in_view: int
    lumps_retained: int
    forward: int
    backward: int
    alarms: _containers.RepeatedCompositeFieldContainer[_events_pb2.Event]
    is_recording: bool
    def __init__(self, camera: _Optional[str] = ..., name: _Optional[str] = ..., quality: _Optional[_Union[CameraStatus.Quality, str]] = ..., fault: _Optional[str] = ..., time_us: _Optional[int] = ..., frame_time_us: _Optional[int] = ..., age_seconds: _Optional[float] = ..., heartbeat: _Optional[int] = ..., lumps_in_view: _Optional[int] = ..., lumps_retained: _Optional[int] = ..., forward: _Optional[int] = ..., backward: _Optional[int] = ..., alarms: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ..., is_recording: _Optional[bool] = ...) -> None: ...

class StatusReport(_message.Message):
    __slots__ = ("status", "fault")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    status: CameraStatus
    fault: StageFault
    def __init__(self, status: _Optional[_Union[CameraStatus, _Mapping]] = ..., fault: _Optional[_Union[StageFault, _Mapping]] = ...) -> None: ...

class StageFault(_message.Message):
    __slots__ = ("camera", "text")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    camera: str
    text: str
    def __init__(self, camera: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...
