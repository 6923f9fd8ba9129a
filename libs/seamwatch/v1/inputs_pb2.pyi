from seamwatch.v1 import frames_pb2 as _frames_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Input(_message.Message):
    __slots__ = ("camera", "time_us", "drive", "watch")
    class Watch(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        WATCH_UNSPECIFIED: _ClassVar[Input.Watch]
        WATCH_SMALL: _ClassVar[Input.Watch]
        WATCH_LARGE: _ClassVar[Input.Watch]
    WATCH_UNSPECIFIED: Input.Watch
    WATCH_SMALL: Input.Watch
    WATCH_LARGE: Input.Watch
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    WATCH_FIELD_NUMBER: _ClassVar[int]
    camera: str
    time_us: int
    drive: _frames_pb2.Drive
    watch: Input.Watch
    def __init__(self, camera: _Optional[str] = ..., time_us: _Optional[int] = ..., drive: _Optional[_Union[_frames_pb2.Drive, str]] = ..., watch: _Optional[_Union[Input.Watch, str]] = ...) -> None: ...

class LivePicture(_message.Message):
    __slots__ = ("camera", "time_us", "jpeg", "detections")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    camera: str
    time_us: int
    jpeg: bytes
    detections: _frames_pb2.Detections
    def __init__(self, camera: _Optional[str] = ..., time_us: _Optional[int] = ..., jpeg: _Optional[bytes] = ..., detections: _Optional[_Union[_frames_pb2.Detections, _Mapping]] = ...) -> None: ...
