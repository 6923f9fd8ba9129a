"""Decodes a camera's records, and adds the samples of its view."""

from collections.abc import Callable, Iterator

from seamwatch.v1.frames_pb2 import FrameRecord
from seamwatch.view_sample import LOOK_BACK, sample_size
from seamwatch_detector.decoder import Decoded, Decoder
from seamwatch_detector.view_sampler import ViewSampler


class FrameReader:
    def __init__(self, after_us: int = 0, *, on_gpu: bool = False, lap: Callable[[str], None] = lambda _: None) -> None:
        """Give only what comes after `after_us`. `lap` hears the name of each stage that has just done some work."""
        self._after_us, self._lap = after_us, lap
        self._decoder, self._sampler = Decoder(max(0, after_us - LOOK_BACK), on_gpu=on_gpu), ViewSampler()

    def push(self, record: FrameRecord) -> Iterator[Decoded]:
        for decoded in self._decoder.push(record):
            self._lap("decode")
            if pixels := decoded.pixels:
                grey = pixels.grey(sample_size(pixels.size))
                self._lap("scale")
                self._sampler.add(decoded.observation, grey, keyframe=pixels.frame.key_frame)
                self._lap("view")
            if decoded.observation.time_us > self._after_us:
                yield decoded
