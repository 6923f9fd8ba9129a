from seamwatch.v1 import events_pb2 as _events_pb2
from seamwatch.v1 import frames_pb2 as _frames_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CameraStatus(_message.Message):
    __slots__ = ("camera", "name", "quality", "fault", "time_us", "frame_time_us", "age_seconds", "heartbeat", "lumps_in_view", "lumps_retained", "forward", "backward", "alarms", "is_recording", "gangue_state", "gangue_share", "advice", "belt", "belt_metres_a_second", "drive", "sizes", "annunciations", "rules")
    class Quality(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        QUALITY_UNKNOWN: _ClassVar[CameraStatus.Quality]
        QUALITY_GOOD: _ClassVar[CameraStatus.Quality]
        QUALITY_STALE: _ClassVar[CameraStatus.Quality]
        QUALITY_OFFLINE: _ClassVar[CameraStatus.Quality]
        QUALITY_FAULT: _ClassVar[CameraStatus.Quality]
        QUALITY_ENDED: _ClassVar[CameraStatus.Quality]
        QUALITY_BLIND: _ClassVar[CameraStatus.Quality]
    QUALITY_UNKNOWN: CameraStatus.Quality
    QUALITY_GOOD: CameraStatus.Quality
    QUALITY_STALE: CameraStatus.Quality
    QUALITY_OFFLINE: CameraStatus.Quality
    QUALITY_FAULT: CameraStatus.Quality
    QUALITY_ENDED: CameraStatus.Quality
    QUALITY_BLIND: CameraStatus.Quality
    class Advice(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ADVICE_UNKNOWN: _ClassVar[CameraStatus.Advice]
        ADVICE_STOP: _ClassVar[CameraStatus.Advice]
        ADVICE_LOW: _ClassVar[CameraStatus.Advice]
        ADVICE_HIGH: _ClassVar[CameraStatus.Advice]
    ADVICE_UNKNOWN: CameraStatus.Advice
    ADVICE_STOP: CameraStatus.Advice
    ADVICE_LOW: CameraStatus.Advice
    ADVICE_HIGH: CameraStatus.Advice
    class Belt(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        BELT_UNKNOWN: _ClassVar[CameraStatus.Belt]
        BELT_RUNNING: _ClassVar[CameraStatus.Belt]
        BELT_STILL: _ClassVar[CameraStatus.Belt]
    BELT_UNKNOWN: CameraStatus.Belt
    BELT_RUNNING: CameraStatus.Belt
    BELT_STILL: CameraStatus.Belt
    class SizesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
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
    GANGUE_STATE_FIELD_NUMBER: _ClassVar[int]
    GANGUE_SHARE_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    BELT_FIELD_NUMBER: _ClassVar[int]
    BELT_METRES_A_SECOND_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    ANNUNCIATIONS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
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
    gangue_state: str
    gangue_share: float
    advice: CameraStatus.Advice
    belt: CameraStatus.Belt
    belt_metres_a_second: float
    drive: _frames_pb2.Drive
    sizes: _containers.ScalarMap[str, int]
    annunciations: _containers.RepeatedCompositeFieldContainer[Annunciation]
    rules: _containers.RepeatedCompositeFieldContainer[RuleStatus]
    def __init__(self, camera: _Optional[str] = ..., name: _Optional[str] = ..., quality: _Optional[_Union[CameraStatus.Quality, str]] = ..., fault: _Optional[str] = ..., time_us: _Optional[int] = ..., frame_time_us: _Optional[int] = ..., age_seconds: _Optional[float] = ..., heartbeat: _Optional[int] = ..., lumps_in_view: _Optional[int] = ..., lumps_retained: _Optional[int] = ..., forward: _Optional[int] = ..., backward: _Optional[int] = ..., alarms: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ..., is_recording: _Optional[bool] = ..., gangue_state: _Optional[str] = ..., gangue_share: _Optional[float] = ..., advice: _Optional[_Union[CameraStatus.Advice, str]] = ..., belt: _Optional[_Union[CameraStatus.Belt, str]] = ..., belt_metres_a_second: _Optional[float] = ..., drive: _Optional[_Union[_frames_pb2.Drive, str]] = ..., sizes: _Optional[_Mapping[str, int]] = ..., annunciations: _Optional[_Iterable[_Union[Annunciation, _Mapping]]] = ..., rules: _Optional[_Iterable[_Union[RuleStatus, _Mapping]]] = ...) -> None: ...

class RuleStatus(_message.Message):
    __slots__ = ("rule", "state", "reason")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNKNOWN: _ClassVar[RuleStatus.State]
        STATE_WORKING: _ClassVar[RuleStatus.State]
        STATE_LEARNING: _ClassVar[RuleStatus.State]
        STATE_CANNOT_TELL: _ClassVar[RuleStatus.State]
    STATE_UNKNOWN: RuleStatus.State
    STATE_WORKING: RuleStatus.State
    STATE_LEARNING: RuleStatus.State
    STATE_CANNOT_TELL: RuleStatus.State
    RULE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    rule: str
    state: RuleStatus.State
    reason: str
    def __init__(self, rule: _Optional[str] = ..., state: _Optional[_Union[RuleStatus.State, str]] = ..., reason: _Optional[str] = ...) -> None: ...

class Annunciation(_message.Message):
    __slots__ = ("camera", "kind", "priority", "open", "sequence", "latest", "acknowledgement", "shelving", "covered", "needs_action", "classes", "label")
    class Priority(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        PRIORITY_UNSPECIFIED: _ClassVar[Annunciation.Priority]
        PRIORITY_LOW: _ClassVar[Annunciation.Priority]
        PRIORITY_MEDIUM: _ClassVar[Annunciation.Priority]
        PRIORITY_HIGH: _ClassVar[Annunciation.Priority]
    PRIORITY_UNSPECIFIED: Annunciation.Priority
    PRIORITY_LOW: Annunciation.Priority
    PRIORITY_MEDIUM: Annunciation.Priority
    PRIORITY_HIGH: Annunciation.Priority
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    LATEST_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGEMENT_FIELD_NUMBER: _ClassVar[int]
    SHELVING_FIELD_NUMBER: _ClassVar[int]
    COVERED_FIELD_NUMBER: _ClassVar[int]
    NEEDS_ACTION_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    camera: str
    kind: str
    priority: Annunciation.Priority
    open: int
    sequence: int
    latest: _events_pb2.Event
    acknowledgement: _events_pb2.Event
    shelving: _events_pb2.Event
    covered: bool
    needs_action: bool
    classes: _containers.RepeatedCompositeFieldContainer[Annunciation]
    label: str
    def __init__(self, camera: _Optional[str] = ..., kind: _Optional[str] = ..., priority: _Optional[_Union[Annunciation.Priority, str]] = ..., open: _Optional[int] = ..., sequence: _Optional[int] = ..., latest: _Optional[_Union[_events_pb2.Event, _Mapping]] = ..., acknowledgement: _Optional[_Union[_events_pb2.Event, _Mapping]] = ..., shelving: _Optional[_Union[_events_pb2.Event, _Mapping]] = ..., covered: _Optional[bool] = ..., needs_action: _Optional[bool] = ..., classes: _Optional[_Iterable[_Union[Annunciation, _Mapping]]] = ..., label: _Optional[str] = ...) -> None: ...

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
