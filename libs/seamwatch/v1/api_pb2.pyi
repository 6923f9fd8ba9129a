import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from seamwatch.v1 import events_pb2 as _events_pb2
from seamwatch.v1 import frames_pb2 as _frames_pb2
from seamwatch.v1 import inputs_pb2 as _inputs_pb2
from seamwatch.v1 import status_pb2 as _status_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CamerasRequest(_message.Message):
    __slots__ = ("cameras",)
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cameras: _Optional[_Iterable[str]] = ...) -> None: ...

class CamerasResponse(_message.Message):
    __slots__ = ("cameras",)
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedCompositeFieldContainer[_status_pb2.CameraStatus]
    def __init__(self, cameras: _Optional[_Iterable[_Union[_status_pb2.CameraStatus, _Mapping]]] = ...) -> None: ...

class ActiveAlarmsResponse(_message.Message):
    __slots__ = ("alarms", "uncertain_cameras", "annunciations")
    ALARMS_FIELD_NUMBER: _ClassVar[int]
    UNCERTAIN_CAMERAS_FIELD_NUMBER: _ClassVar[int]
    ANNUNCIATIONS_FIELD_NUMBER: _ClassVar[int]
    alarms: _containers.RepeatedCompositeFieldContainer[_events_pb2.Event]
    uncertain_cameras: _containers.RepeatedScalarFieldContainer[str]
    annunciations: _containers.RepeatedCompositeFieldContainer[_status_pb2.Annunciation]
    def __init__(self, alarms: _Optional[_Iterable[_Union[_events_pb2.Event, _Mapping]]] = ..., uncertain_cameras: _Optional[_Iterable[str]] = ..., annunciations: _Optional[_Iterable[_Union[_status_pb2.Annunciation, _Mapping]]] = ...) -> None: ...

class PicturesRequest(_message.Message):
    __slots__ = ("cameras", "large")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    LARGE_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedScalarFieldContainer[str]
    large: bool
    def __init__(self, cameras: _Optional[_Iterable[str]] = ..., large: _Optional[bool] = ...) -> None: ...

class PicturesResponse(_message.Message):
    __slots__ = ("pictures",)
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    pictures: _containers.RepeatedCompositeFieldContainer[_inputs_pb2.LivePicture]
    def __init__(self, pictures: _Optional[_Iterable[_Union[_inputs_pb2.LivePicture, _Mapping]]] = ...) -> None: ...

class EvidenceRequest(_message.Message):
    __slots__ = ("event_id", "clip")
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    clip: bool
    def __init__(self, event_id: _Optional[str] = ..., clip: _Optional[bool] = ...) -> None: ...

class EvidenceChunk(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class AlarmAction(_message.Message):
    __slots__ = ("camera", "kind", "who", "why", "seconds", "raised_us", "label")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    WHO_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    RAISED_US_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    camera: str
    kind: str
    who: str
    why: str
    seconds: int
    raised_us: int
    label: str
    def __init__(self, camera: _Optional[str] = ..., kind: _Optional[str] = ..., who: _Optional[str] = ..., why: _Optional[str] = ..., seconds: _Optional[int] = ..., raised_us: _Optional[int] = ..., label: _Optional[str] = ...) -> None: ...

class DriveReport(_message.Message):
    __slots__ = ("camera", "drive")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    DRIVE_FIELD_NUMBER: _ClassVar[int]
    camera: str
    drive: _frames_pb2.Drive
    def __init__(self, camera: _Optional[str] = ..., drive: _Optional[_Union[_frames_pb2.Drive, str]] = ...) -> None: ...

class StoredEvent(_message.Message):
    __slots__ = ("cursor", "event", "time")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    event: _events_pb2.Event
    time: _timestamp_pb2.Timestamp
    def __init__(self, cursor: _Optional[int] = ..., event: _Optional[_Union[_events_pb2.Event, _Mapping]] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListEventsRequest(_message.Message):
    __slots__ = ("cameras", "kinds", "since", "until", "page_size", "page_token", "newest_first")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    newest_first: bool
    def __init__(self, cameras: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., newest_first: _Optional[bool] = ...) -> None: ...

class ListEventsResponse(_message.Message):
    __slots__ = ("events", "next_page_token")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[StoredEvent]
    next_page_token: str
    def __init__(self, events: _Optional[_Iterable[_Union[StoredEvent, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class TotalsRequest(_message.Message):
    __slots__ = ("cameras", "since", "until")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedScalarFieldContainer[str]
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    def __init__(self, cameras: _Optional[_Iterable[str]] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class TotalsResponse(_message.Message):
    __slots__ = ("totals", "events")
    class Total(_message.Message):
        __slots__ = ("camera", "label", "direction", "crossings")
        CAMERA_FIELD_NUMBER: _ClassVar[int]
        LABEL_FIELD_NUMBER: _ClassVar[int]
        DIRECTION_FIELD_NUMBER: _ClassVar[int]
        CROSSINGS_FIELD_NUMBER: _ClassVar[int]
        camera: str
        label: str
        direction: str
        crossings: int
        def __init__(self, camera: _Optional[str] = ..., label: _Optional[str] = ..., direction: _Optional[str] = ..., crossings: _Optional[int] = ...) -> None: ...
    class EventsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    totals: _containers.RepeatedCompositeFieldContainer[TotalsResponse.Total]
    events: _containers.ScalarMap[str, int]
    def __init__(self, totals: _Optional[_Iterable[_Union[TotalsResponse.Total, _Mapping]]] = ..., events: _Optional[_Mapping[str, int]] = ...) -> None: ...

class TrendsRequest(_message.Message):
    __slots__ = ("cameras", "since", "until", "step_seconds")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    STEP_SECONDS_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedScalarFieldContainer[str]
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    step_seconds: int
    def __init__(self, cameras: _Optional[_Iterable[str]] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., step_seconds: _Optional[int] = ...) -> None: ...

class TrendsResponse(_message.Message):
    __slots__ = ("forward", "backward", "sizes")
    class Size(_message.Message):
        __slots__ = ("millimetres", "size_class", "lumps")
        MILLIMETRES_FIELD_NUMBER: _ClassVar[int]
        SIZE_CLASS_FIELD_NUMBER: _ClassVar[int]
        LUMPS_FIELD_NUMBER: _ClassVar[int]
        millimetres: int
        size_class: str
        lumps: int
        def __init__(self, millimetres: _Optional[int] = ..., size_class: _Optional[str] = ..., lumps: _Optional[int] = ...) -> None: ...
    FORWARD_FIELD_NUMBER: _ClassVar[int]
    BACKWARD_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    forward: _containers.RepeatedScalarFieldContainer[int]
    backward: _containers.RepeatedScalarFieldContainer[int]
    sizes: _containers.RepeatedCompositeFieldContainer[TrendsResponse.Size]
    def __init__(self, forward: _Optional[_Iterable[int]] = ..., backward: _Optional[_Iterable[int]] = ..., sizes: _Optional[_Iterable[_Union[TrendsResponse.Size, _Mapping]]] = ...) -> None: ...

class StreamEventsRequest(_message.Message):
    __slots__ = ("cameras", "kinds", "after_cursor")
    CAMERAS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    AFTER_CURSOR_FIELD_NUMBER: _ClassVar[int]
    cameras: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    after_cursor: int
    def __init__(self, cameras: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., after_cursor: _Optional[int] = ...) -> None: ...
