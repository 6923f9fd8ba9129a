from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Drive(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DRIVE_UNKNOWN: _ClassVar[Drive]
    DRIVE_RUNNING: _ClassVar[Drive]
    DRIVE_STOPPED: _ClassVar[Drive]
DRIVE_UNKNOWN: Drive
DRIVE_RUNNING: Drive
DRIVE_STOPPED: Drive

class FrameRecord(_message.Message):
    __slots__ = ("number", "time_us", "stamp", "packet", "detections", "no_video", "end", "clock_step_us", "reconnected", "drive")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TIME_US_FIELD_NUMBER: _ClassVar[int]
    STAMP_FIELD_NUMBER: _ClassVar[int]
    PACKET_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    NO_VIDEO_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    CLOCK_STEP_US_FIELD_NUMBER: _ClassVar[int]
    RECONNECTED_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    number: int
    time_us: int
    stamp: Stamp
    packet: Packet
    detections: Detections
    no_video: NoVideo
    end: End
    clock_step_us: int
    reconnected: bool
    drive: Drive
    def __init__(self, number: _Optional[int] = ..., time_us: _Optional[int] = ..., stamp: _Optional[_Union[Stamp, _Mapping]] = ..., packet: _Optional[_Union[Packet, _Mapping]] = ..., detections: _Optional[_Union[Detections, _Mapping]] = ..., no_video: _Optional[_Union[NoVideo, _Mapping]] = ..., end: _Optional[_Union[End, _Mapping]] = ..., clock_step_us: _Optional[int] = ..., reconnected: _Optional[bool] = ..., drive: _Optional[_Union[Drive, str]] = ...) -> None: ...

class Stamp(_message.Message):
    __slots__ = ("settings_json", "recording", "frame_interval_us")
    SETTINGS_JSON_FIELD_NUMBER: _ClassVar[int]
    RECORDING_FIELD_NUMBER: _ClassVar[int]
    FRAME_INTERVAL_US_FIELD_NUMBER: _ClassVar[int]
    settings_json: str
    recording: Recording
    frame_interval_us: int
    def __init__(self, settings_json: _Optional[str] = ..., recording: _Optional[_Union[Recording, _Mapping]] = ..., frame_interval_us: _Optional[int] = ...) -> None: ...

class Recording(_message.Message):
    __slots__ = ("fingerprint", "start_us")
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    START_US_FIELD_NUMBER: _ClassVar[int]
    fingerprint: str
    start_us: int
    def __init__(self, fingerprint: _Optional[str] = ..., start_us: _Optional[int] = ...) -> None: ...

class Packet(_message.Message):
    __slots__ = ("codec", "data", "quarter_turns", "mirrored")
    class Codec(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        CODEC_UNSPECIFIED: _ClassVar[Packet.Codec]
        CODEC_H264: _ClassVar[Packet.Codec]
        CODEC_H265: _ClassVar[Packet.Codec]
        CODEC_JPEG: _ClassVar[Packet.Codec]
    CODEC_UNSPECIFIED: Packet.Codec
    CODEC_H264: Packet.Codec
    CODEC_H265: Packet.Codec
    CODEC_JPEG: Packet.Codec
    CODEC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    QUARTER_TURNS_FIELD_NUMBER: _ClassVar[int]
    MIRRORED_FIELD_NUMBER: _ClassVar[int]
    codec: Packet.Codec
    data: bytes
    quarter_turns: int
    mirrored: bool
    def __init__(self, codec: _Optional[_Union[Packet.Codec, str]] = ..., data: _Optional[bytes] = ..., quarter_turns: _Optional[int] = ..., mirrored: _Optional[bool] = ...) -> None: ...

class Detections(_message.Message):
    __slots__ = ("width", "height", "boxes", "scores", "classes", "labels", "appearance", "threshold", "model_version")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    APPEARANCE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    boxes: _containers.RepeatedScalarFieldContainer[float]
    scores: _containers.RepeatedScalarFieldContainer[float]
    classes: _containers.RepeatedScalarFieldContainer[int]
    labels: _containers.RepeatedScalarFieldContainer[str]
    appearance: bytes
    threshold: float
    model_version: str
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., boxes: _Optional[_Iterable[float]] = ..., scores: _Optional[_Iterable[float]] = ..., classes: _Optional[_Iterable[int]] = ..., labels: _Optional[_Iterable[str]] = ..., appearance: _Optional[bytes] = ..., threshold: _Optional[float] = ..., model_version: _Optional[str] = ...) -> None: ...

class NoVideo(_message.Message):
    __slots__ = ("fault",)
    FAULT_FIELD_NUMBER: _ClassVar[int]
    fault: str
    def __init__(self, fault: _Optional[str] = ...) -> None: ...

class End(_message.Message):
    __slots__ = ("fault",)
    FAULT_FIELD_NUMBER: _ClassVar[int]
    fault: str
    def __init__(self, fault: _Optional[str] = ...) -> None: ...
