"""Reads the NAL units of H.264 and H.265 in Annex B form, and the codes in their headers."""

from collections.abc import Iterator
from typing import NamedTuple

START_CODE = b"\0\0\1"
MAX_HEADER_BYTES = 512


class PictureHeader(NamedTuple):
    order: int | None
    """Counts up in display order, modulo `max_order`. None where the stream does not say."""
    max_order: int
    is_idr: bool
    """Whether the count starts again here."""
    is_reference: bool
    lacks_reference: bool = False
    """Whether a reference picture before it, in decoding order, is known to be lost."""


class Bits:
    """Reading past the end raises ValueError."""

    def __init__(self, data: bytes) -> None:
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def read(self, count: int = 1) -> int:
        self._left -= count
        value = self._value >> self._left
        self._value ^= value << self._left
        return value

    def golomb(self) -> int:
        """Read an unsigned Exp-Golomb code, which also passes over a signed one."""
        zeros = self._left - self._value.bit_length()
        return self.read(2 * zeros + 1) - 1

    def signed_golomb(self) -> int:
        code = self.golomb()
        return (code + 1) // 2 if code % 2 else -code // 2

    def skip_golombs(self, count: int) -> None:
        for _ in range(count):
            self.golomb()


def nal_units(data: bytes) -> Iterator[Bits]:
    """Give the start of each unit. It may run on into the next, which saves a search through the picture's data."""
    start = 0
    while (found := data.find(START_CODE, start)) >= 0:
        start = found + len(START_CODE)
        yield Bits(data[start : start + MAX_HEADER_BYTES].replace(b"\0\0\3", b"\0\0"))
