"""Frames a second by batch size, through the detector and through bare ONNX Runtime, on the best device there is."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from seamwatch_cli.simulator.belt import Belt, Placed, View
from seamwatch_detector.detector import Fitted, detect
from seamwatch_detector.model_store import ModelStore
from seamwatch_detector.runtime import Runtime, gpu_providers, open_on_cpu, open_on_gpu

SIZES = (1, 2, 4, 8, 16, 32, 64)
SECONDS = 2


def frames_a_second(run: Callable[[], object], size: int) -> float:
    run()
    batches, began = 0, time.perf_counter()
    while time.perf_counter() - began < SECONDS:
        run()
        batches += 1
    return batches * size / (time.perf_counter() - began)


def main() -> None:
    name, store = next(iter(sys.argv[1:]), "lumps"), ModelStore(Path(), "auto", batch_size=SIZES[-1])
    model, graph, plain = store.get(name), store.find(name).read_bytes(), Runtime(tensorrt=False)
    bare = open_on_gpu(graph, gpu_providers(plain), plain) if model.device == "cuda" else open_on_cpu(graph, None)
    belt = Belt(View(), np.random.default_rng(3))
    picture, _ = belt.draw(0, [Placed(belt.new_lump(1.6), along, 0, 0.15) for along in (-0.6, 0, 0.6)])
    fitted = Fitted.still(picture, model)
    print(
        f"{name} on {model.device}\n| Batch | Bare ONNX Runtime | Inference | With boxes and appearance |\n"
        + "|---" * 4
        + "|"
    )
    for size in SIZES:
        batch = np.array([fitted.picture] * size)
        ways = [
            partial(bare.run, None, {"pictures": batch}),
            partial(model.infer, batch),
            partial(detect, [fitted] * size),
        ]
        print(f"| {size} | " + " | ".join(f"{frames_a_second(way, size):.0f}" for way in ways) + " |", flush=True)


if __name__ == "__main__":
    main()
