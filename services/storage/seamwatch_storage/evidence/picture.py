"""The frame at which an alarm was raised, with the alarm drawn on it."""

from collections.abc import Iterator

import av

from seamwatch.clips import CODECS, open_decoder
from seamwatch.drawing import RED, WHITE, draw_box, draw_settings, draw_text
from seamwatch.images import jpeg
from seamwatch.letterbox import at_most, shrink
from seamwatch.orientation import Orientation
from seamwatch.settings import CameraSettings
from seamwatch.times import rfc3339
from seamwatch.v1.events_pb2 import Event
from seamwatch.v1.frames_pb2 import FrameRecord

LONGEST_SIDE = 1920


def marked_picture(alarm: Event, records: list[FrameRecord]) -> bytes | None:
    """Take packets of one codec. A camera that went offline gives the last frame that it sent."""
    starts = [i for i, record in enumerate(records) if record.HasField("stamp") and record.time_us <= alarm.time_us]
    if not starts:
        return None
    keyframe, shown = records[starts[-1]], None
    for shown in _frames(records[starts[-1] :]):
        if (shown.pts or 0) >= alarm.time_us:
            break
    if shown is None:
        return None
    picture = Orientation.of(keyframe.packet).upright(shown.to_ndarray(format="rgb24"))
    picture = shrink(picture, at_most((picture.shape[1], picture.shape[0]), LONGEST_SIDE)).copy()
    draw_settings(picture, CameraSettings.from_stamp(keyframe.stamp.settings_json))
    if alarm.details.box:
        draw_box(picture, alarm.details.box[:], alarm.details.label or alarm.kind, RED)
    draw_text(picture, f"{alarm.camera}  {alarm.kind}  {rfc3339(shown.pts or alarm.time_us)[:23]}Z", (0, 1), WHITE)
    return jpeg(picture)


def _frames(records: list[FrameRecord]) -> Iterator[av.VideoFrame]:
    decoder = open_decoder(CODECS[records[0].packet.codec])
    try:
        for record in records:
            packet = av.Packet(record.packet.data)
            packet.pts = record.time_us
            yield from decoder.decode(packet)
        yield from decoder.decode(None)
    except av.FFmpegError:
        return
