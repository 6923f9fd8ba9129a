"""Runs a graph on batches: plainly on a CPU, and on a GPU with all that keeps one busy."""

import threading
from typing import Any

import numpy as np
import onnxruntime

from seamwatch.arrays import Floats, Picture
from seamwatch_detector.half_precision import to_half_precision
from seamwatch_detector.runtime import TENSORRT, Runtime, gpu_providers, open_on_cpu, open_on_gpu

HALF_PIXELS, HALF_SCORE = 0.25, 0.002
"""The mean errors that half precision may bring."""


class Engine:
    device = "cpu"

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self.session, self.input = session, session.get_inputs()[0]
        self._output: str = session.get_outputs()[0].name

    def run(self, batch: Picture) -> Floats:
        return self.session.run([self._output], {self.input.name: batch})[0]


class BoundEngine(Engine):
    """Rounds each batch up to one of a few sizes, whose buffers stay on the device.

    A GPU plans anew for every shape, so all the sizes are warmed up when a picture's shape is first seen.
    """

    def __init__(self, session: onnxruntime.InferenceSession, device: str, batch_size: int) -> None:
        super().__init__(session)
        fixed, self.device = self.input.shape[0], device
        doublings = (2**power for power in range(batch_size.bit_length()))
        self.sizes = [fixed] if isinstance(fixed, int) else sorted({batch_size, *doublings})
        self._slots: dict[tuple[int, ...], tuple[Picture, Any, Any, Any]] = {}
        self._lock = threading.Lock()

    def run(self, batch: Picture) -> Floats:
        largest = self.sizes[-1]
        if len(batch) > largest:
            return np.concatenate([self.run(batch[first:][:largest]) for first in range(0, len(batch), largest)])
        with self._lock:
            if (largest, *batch.shape[1:]) not in self._slots:
                for size in dict.fromkeys([largest, *self.sizes]):  # TensorRT builds for the range that it has seen.
                    self._warm_up(np.zeros((size, *batch.shape[1:]), batch.dtype))
            size = next(size for size in self.sizes if size >= len(batch))
            staging, pictures, guesses, binding = self._slots[size, *batch.shape[1:]]
            staging[: len(batch)] = batch
            pictures.update_inplace(staging)
            self.session.run_with_iobinding(binding)
            return guesses.numpy()[: len(batch)].copy()

    def _warm_up(self, staging: Picture) -> None:
        place = onnxruntime.OrtValue.ortvalue_from_numpy
        pictures, guesses = (
            place(array, self.device, 0) for array in (staging.copy(), Engine.run(self, staging).copy())
        )
        binding = self.session.io_binding()
        binding.bind_ortvalue_input(self.input.name, pictures)
        binding.bind_ortvalue_output(self._output, guesses)
        self._slots[staging.shape] = staging, pictures, guesses, binding


def open_engine(graph: bytes, runtime: Runtime) -> Engine:
    plain, providers = Engine(open_on_cpu(graph, runtime.threads)), gpu_providers(runtime)
    if not providers or not (session := open_on_gpu(graph, providers, runtime)):
        return plain
    if runtime.half_precision and "uint8" in plain.input.type:  # Another maker's graph is run as it was exported.
        if TENSORRT in session.get_providers():
            half = open_on_gpu(graph, gpu_providers(runtime, tensorrt_half=True), runtime)
        else:
            half = open_on_gpu(to_half_precision(graph), providers, runtime)
        session = half if half and agrees(Engine(half), plain) else session
    return BoundEngine(session, "cuda", runtime.batch_size)


def agrees(half: Engine, plain: Engine) -> bool:
    """A site's own network may overflow in half precision, and would then find nothing without a word."""
    blobs = np.random.default_rng(0).integers(0, 256, (1, 8, 8, 3), np.uint8).repeat(24, axis=1).repeat(32, axis=2)
    found, wanted = (np.sort(engine.run(blobs)) for engine in (half, plain))
    error = np.abs(found - wanted).mean(axis=2)[0]
    return bool(error[:4].max() < HALF_PIXELS and error[4:].max() < HALF_SCORE)
