"""A folder of pictures as a recording."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from seamwatch.errors import SeamwatchError
from seamwatch.images import list_images, read_image
from seamwatch.limits import MAX_PACKET_BYTES
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import Packet
from seamwatch_ingest.stamper import Piece, StreamTiming


class ImageFolder:
    def __init__(self, folder: Path, fps: float) -> None:
        self._images, self._fps = list_images(folder), fps
        self.frames = len(self._images)
        self.timing = StreamTiming(round(SECOND / fps))

    def pieces(self) -> Iterator[Piece]:
        """Give every picture. One that cannot be read is a gap, and is named at the end."""
        faults = []
        for index, image in enumerate(self._images):
            try:
                data = _as_jpeg(image, check=index == 0)
            except (SeamwatchError, OSError) as fault:
                faults.append(str(fault))
                data = b""
            yield Piece(Packet(codec=Packet.CODEC_JPEG, data=data), round(index * SECOND / self._fps))
        if faults:
            raise SeamwatchError(faults[0] + (f" (and so are {len(faults) - 1} more)" if faults[1:] else ""))

    def signature(self) -> bytes:
        return repr([self._fps, *((image.name, image.stat().st_size) for image in self._images)]).encode()


def _as_jpeg(image: Path, *, check: bool) -> bytes:
    if check:  # Names a folder of pictures over the size limit, which the decoder would only call bad.
        read_image(image)
    if image.stat().st_size <= MAX_PACKET_BYTES // 8:
        data = image.read_bytes()
        # EXIF data may turn the picture, which a video decoder would not do.
        if data.startswith(b"\xff\xd8") and data.endswith(b"\xff\xd9") and b"Exif\0" not in data:
            return data
    upright = cv2.cvtColor(read_image(image), cv2.COLOR_RGB2BGR)
    data = cv2.imencode(".jpg", upright, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
    if len(data) > MAX_PACKET_BYTES:
        raise SeamwatchError(f"{image} is over the limit of {MAX_PACKET_BYTES // 2**20} MB a frame")
    return data
