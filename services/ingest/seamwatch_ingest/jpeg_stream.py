"""Takes the pictures out of an HTTP camera's JPEG stream, by their own markers.

Cameras get multipart's boundaries and lengths wrong in many ways, and FFmpeg holds a picture until the next begins.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from seamwatch.limits import MAX_PACKET_BYTES, check_picture_size
from seamwatch.v1.frames_pb2 import Packet
from seamwatch_ingest.stamper import Piece

START = b"\xff\xd8\xff"
START_MARKER, END_MARKER, SIZE_MARKERS = 0xD8, 0xD9, (0xC0, 0xC1, 0xC2)
MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
SIZE_SEGMENT_BYTES = 9
TEXT = re.compile(rb"[\t\r\n -~]*")
MAX_HEADER_BYTES = 8192


def jpeg_pieces(chunks: Iterator[bytes]) -> Iterator[Piece] | None:
    """Return None unless the stream starts with a JPEG picture, after any lines of text."""
    head = b""
    for chunk in chunks:
        head += chunk
        rest = TEXT.sub(b"", head, count=1)
        if rest.startswith(START):
            return (Piece(Packet(codec=Packet.CODEC_JPEG, data=data), None) for data in _split(chain([rest], chunks)))
        if not START.startswith(rest) or len(head) > MAX_HEADER_BYTES:
            break
    return None


def _split(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Give each picture as soon as it ends, and no bytes for one that is too large."""
    buffer, position, is_first = bytearray(), 0, True
    for chunk in chunks:
        buffer += chunk
        while True:
            if not position:
                if (start := buffer.find(START)) < 0:
                    del buffer[: -len(START)]
                    break
                del buffer[:start]
                position = 2
            if not (found := MARKER.search(buffer, position)):
                position = max(position, len(buffer) - 1)
                break
            position, marker = found.start(), buffer[found.start() + 1]
            if marker in (END_MARKER, START_MARKER):  # Some cameras leave the end marker out.
                end = position + 2 * (marker == END_MARKER)
                yield bytes(buffer[:end]) if end <= MAX_PACKET_BYTES else b""
                del buffer[:end]
                position, is_first = 0, False
            elif len(segment := buffer[position : position + SIZE_SEGMENT_BYTES]) == SIZE_SEGMENT_BYTES:
                if is_first and marker in SIZE_MARKERS:
                    check_picture_size(int.from_bytes(segment[7:]), int.from_bytes(segment[5:7]), "the camera's stream")
                position += 2 + int.from_bytes(segment[2:4])  # Passes over a thumbnail's markers too.
            else:
                break
        if len(buffer) > MAX_PACKET_BYTES:
            yield b""
            buffer, position = bytearray(), 0
