"""Reads H.264's slice headers (ITU-T H.264, 7.3), since FFmpeg conceals a lost picture and does not say so."""

from contextlib import suppress
from typing import NamedTuple

from seamwatch_detector.bitstream import Bits, PictureHeader, nal_units

SLICE, IDR_SLICE, SPS, PPS = 1, 5, 7, 8
P_SLICE, B_SLICE, SP_SLICE = 0, 1, 3
HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}
MARKING_ARGUMENTS = {1: 1, 2: 1, 3: 2, 4: 1, 5: 0, 6: 1}
MARKING_RESET = 5
MAX_COUNTER_BITS = 16
MIN_UNBROKEN_RUN = 16
"""A stream may declare that it skips frame numbers. One that has not, for this many pictures, is held to them."""


class Sps(NamedTuple):
    separate_planes: bool
    has_chroma: bool
    frame_num_bits: int
    order_type: int
    order_bits: int
    has_order_deltas: bool
    may_skip_numbers: bool
    has_fields: bool


class Pps(NamedTuple):
    sps_id: int
    has_bottom_order: bool
    references: tuple[int, int]
    weighted: tuple[bool, bool]
    """For P slices and for B slices."""
    has_redundant_count: bool


class H264Headers:
    def __init__(self) -> None:
        self._sps: dict[int, Sps] = {}
        self._pps: dict[int, Pps] = {}
        self._last_reference: int | None = None
        self._unbroken_run = 0

    def read(self, data: bytes) -> PictureHeader | None:
        """Take packets in decoding order. What cannot be parsed is left for the decoder to judge."""
        with suppress(ValueError, KeyError):
            for bits in nal_units(data):
                is_reference, kind = bits.read(3) > 0, bits.read(5)
                if kind == SPS:
                    profile, _, sps_id = bits.read(8), bits.read(16), bits.golomb()
                    self._sps[sps_id % 32] = _sps(bits, profile)
                elif kind == PPS:
                    pps_id = bits.golomb()
                    self._pps[pps_id % 256] = _pps(bits)
                elif kind in (SLICE, IDR_SLICE):
                    return self._picture(bits, is_idr=kind == IDR_SLICE, is_reference=is_reference)
            return None
        self._last_reference = None
        return None

    def _picture(self, bits: Bits, *, is_idr: bool, is_reference: bool) -> PictureHeader:
        first_block, slice_type, pps = bits.golomb(), bits.golomb() % 5, self._pps[bits.golomb()]
        sps = self._sps[pps.sps_id]
        bits.read(2 * sps.separate_planes)
        frame_num, max_frame_num = bits.read(sps.frame_num_bits), 1 << sps.frame_num_bits
        is_field = sps.has_fields and bool(bits.read())
        bits.read(is_field)
        bits.skip_golombs(is_idr)
        order, max_order = None, 2 * max_frame_num
        if sps.order_type == 0:
            order, max_order = bits.read(sps.order_bits), 1 << sps.order_bits
            bits.skip_golombs(pps.has_bottom_order and not is_field)
        elif sps.order_type == 2:
            order = 2 * frame_num - (not is_reference)
        elif sps.has_order_deltas:
            bits.skip_golombs(1 + (pps.has_bottom_order and not is_field))
        lacks_reference = False
        if self._last_reference is not None and not is_idr:
            step = (frame_num - self._last_reference) % max_frame_num
            jumped = step > 1 or (step == 0 and not is_field and first_block == 0)
            lacks_reference = jumped and (not sps.may_skip_numbers or self._unbroken_run >= MIN_UNBROKEN_RUN)
            self._unbroken_run = 0 if jumped else self._unbroken_run + 1
        if not is_reference:
            if self._last_reference != frame_num:
                self._last_reference = frame_num - 1
        elif not is_idr and _resets_numbers(bits, slice_type, sps, pps):
            self._last_reference, order = 0, None
        else:
            self._last_reference = frame_num
        return PictureHeader(order, max_order, is_idr, is_reference, lacks_reference)


def _sps(bits: Bits, profile: int) -> Sps:
    chroma, separate_planes = 1, False
    if profile in HIGH_PROFILES:
        chroma = bits.golomb()
        separate_planes = chroma == 3 and bool(bits.read())
        bits.skip_golombs(2)
        bits.read()
        if bits.read():
            _skip_scaling_lists(bits, 12 if chroma == 3 else 8)
    frame_num_bits, order_type, order_bits, has_order_deltas = bits.golomb() + 4, bits.golomb(), 0, False
    if order_type == 0:
        order_bits = bits.golomb() + 4
    elif order_type == 1:
        has_order_deltas = not bits.read()
        bits.skip_golombs(2)
        bits.skip_golombs(bits.golomb())
    if max(frame_num_bits, order_bits) > MAX_COUNTER_BITS:
        raise ValueError("not a sequence parameter set")
    bits.golomb()
    may_skip_numbers = bool(bits.read())
    bits.skip_golombs(2)
    has_chroma, has_fields = chroma > 0 and not separate_planes, not bits.read()
    return Sps(
        separate_planes,
        has_chroma,
        frame_num_bits,
        order_type,
        order_bits,
        has_order_deltas,
        may_skip_numbers,
        has_fields,
    )


def _skip_scaling_lists(bits: Bits, count: int) -> None:
    for index in range(count):
        if bits.read():
            scale = 8
            for _ in range(16 if index < 6 else 64):
                if not (scale := (scale + bits.signed_golomb()) % 256):
                    break


def _pps(bits: Bits) -> Pps:
    sps_id, _, has_bottom_order = bits.golomb(), bits.read(), bool(bits.read())
    if bits.golomb():
        raise ValueError("FFmpeg does not decode slice groups")
    references, weighted = (bits.golomb() + 1, bits.golomb() + 1), (bits.read() == 1, bits.read(2) == 1)
    bits.skip_golombs(3)
    bits.read(2)
    return Pps(sps_id, has_bottom_order, references, weighted, has_redundant_count=bool(bits.read()))


def _resets_numbers(bits: Bits, slice_type: int, sps: Sps, pps: Pps) -> bool:
    """Read on to the reference marking, in which a picture that is no IDR can start the numbers again."""
    lists = {P_SLICE: 1, SP_SLICE: 1, B_SLICE: 2}.get(slice_type, 0)
    bits.skip_golombs(pps.has_redundant_count)
    bits.read(slice_type == B_SLICE)
    references = sum(pps.references[:lists])
    if lists and bits.read():
        references = sum(bits.golomb() + 1 for _ in range(lists))
    for _ in range(lists):
        if bits.read():
            while bits.golomb() != 3:
                bits.golomb()
    if lists and pps.weighted[lists - 1]:
        bits.skip_golombs(1 + sps.has_chroma)
        for _ in range(references):
            bits.skip_golombs(2 * bits.read())
            bits.skip_golombs(4 * bits.read(sps.has_chroma))
    if bits.read():
        while operation := bits.golomb():
            if operation == MARKING_RESET:
                return True
            bits.skip_golombs(MARKING_ARGUMENTS[operation])
    return False
