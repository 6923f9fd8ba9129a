"""Reads each H.265 picture's place in display order (ITU-T H.265, 7.3). FFmpeg itself notices a lost reference."""

from contextlib import suppress
from typing import NamedTuple

from seamwatch_detector.bitstream import Bits, PictureHeader, nal_units

FIRST_IRAP, IDRS, VPS, SPS, PPS = 16, (19, 20), 32, 33, 34
PROFILE_BITS, LEVEL_BITS = 88, 8


class Sps(NamedTuple):
    separate_planes: bool
    order_bits: int


class Pps(NamedTuple):
    sps_id: int
    has_output_flag: bool
    extra_bits: int


class H265Headers:
    def __init__(self) -> None:
        self._sps: dict[int, Sps] = {}
        self._pps: dict[int, Pps] = {}

    def read(self, data: bytes) -> PictureHeader | None:
        """What cannot be parsed is left for the decoder to judge."""
        with suppress(ValueError, KeyError):
            for bits in nal_units(data):
                kind, layer, sub_layer = bits.read(7), bits.read(6), bits.read(3) - 1
                if layer:
                    continue
                if kind == SPS:
                    _skip_profiles(bits)
                    sps_id = bits.golomb()
                    self._sps[sps_id % 16] = _sps(bits)
                elif kind == PPS:
                    pps_id, sps_id, _ = bits.golomb(), bits.golomb(), bits.read()
                    self._pps[pps_id % 64] = Pps(sps_id, bool(bits.read()), bits.read(3))
                elif kind < VPS:
                    return self._picture(bits, kind, sub_layer)
        return None

    def _picture(self, bits: Bits, kind: int, sub_layer: int) -> PictureHeader | None:
        if not bits.read():  # Not the picture's first slice.
            return None
        bits.read(kind >= FIRST_IRAP)
        pps = self._pps[bits.golomb()]
        sps = self._sps[pps.sps_id]
        bits.read(pps.extra_bits)
        bits.golomb()
        bits.read(pps.has_output_flag + 2 * sps.separate_planes)
        order = 0 if kind in IDRS else bits.read(sps.order_bits)
        is_reference = sub_layer == 0 and (kind >= FIRST_IRAP or kind % 2 == 1)
        return PictureHeader(order, 1 << sps.order_bits, kind in IDRS, is_reference)


def _skip_profiles(bits: Bits) -> None:
    _, sub_layers, _ = bits.read(4), bits.read(3), bits.read()
    bits.read(PROFILE_BITS + LEVEL_BITS)
    sizes = [PROFILE_BITS * bits.read() + LEVEL_BITS * bits.read() for _ in range(sub_layers)]
    if sub_layers:
        bits.read(2 * (8 - sub_layers) + sum(sizes))


def _sps(bits: Bits) -> Sps:
    separate_planes = bits.golomb() == 3 and bool(bits.read())
    bits.skip_golombs(2)
    bits.skip_golombs(4 * bits.read())
    bits.skip_golombs(2)
    return Sps(separate_planes, order_bits=bits.golomb() + 4)
