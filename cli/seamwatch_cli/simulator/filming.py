"""Turns a random scene into pictures, or into a clip with its truth beside it."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np

from seamwatch.arrays import Picture
from seamwatch.letterbox import Size
from seamwatch_cli.simulator.layout import HEIGHT, SIZE, WIDTH
from seamwatch_cli.simulator.optics import Sensor
from seamwatch_cli.simulator.scene import Scene
from seamwatch_cli.simulator.sprite import Planes, as_bytes
from seamwatch_cli.simulator.stage import Stage
from seamwatch_cli.simulator.textures import clouds
from seamwatch_cli.simulator.truth import truth_of
from seamwatch_cli.video_writer import VideoWriter

X264 = {"preset": "ultrafast", "x264-params": "threads=1:deblock=0,0:subme=1"}
"""The quickest preset, with the deblocking and sub-pixel motion that any camera's encoder has."""


def pictures(scene: Scene, size: Size = SIZE) -> Iterator[tuple[float, Picture]]:
    """Give each frame's time and RGB picture, repeats included, without encoding."""
    for time, planes in _frames(scene):
        luma = planes.luma if size == SIZE else cv2.resize(planes.luma, size, interpolation=cv2.INTER_AREA)
        blue, red = cv2.split(cv2.resize(planes.chroma, size))
        yield time, as_bytes(cv2.cvtColor(cv2.merge([luma, red, blue]), cv2.COLOR_YCrCb2RGB))


def film(scene: Scene, folder: Path) -> None:
    """Write clip.mp4 and then truth.json, so a folder that has the truth is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    with closing(VideoWriter(folder / "clip.mp4", SIZE, scene.fps, {**X264, "crf": str(scene.crf)})) as writer:
        for time, planes in _frames(scene):
            luma = cv2.convertScaleAbs(planes.luma, alpha=219 / 255, beta=16)  # Video's black is 16, and its white 235.
            packed = np.concatenate([plane.ravel() for plane in (luma, *cv2.split(planes.chroma))])
            writer.add_frame(av.VideoFrame.from_ndarray(as_bytes(packed).reshape(-1, WIDTH), format="yuv420p"), time)
    unfinished = folder / "truth.part"
    unfinished.write_text(json.dumps(truth_of(scene), indent=1))
    unfinished.replace(folder / "truth.json")


def _frames(scene: Scene) -> Iterator[tuple[float, Planes]]:
    for index, planes in enumerate(_exposures(scene)):
        for frame in range(index * scene.repeats, min(scene.frames, (index + 1) * scene.repeats)):
            yield frame / scene.fps, planes


def _exposures(scene: Scene) -> Iterator[Planes]:
    stage = Stage(scene.rng("stage"), scene.layout, scene.materials, "smooth" in scene.troubles)
    sensor, rng = Sensor(scene.rng("sensor")), scene.rng("lighting")
    lighting = np.exp(rng.uniform(0.05, 0.22) * clouds(rng, SIZE, (WIDTH, HEIGHT)))
    shutter = scene.exposure / scene.times[1]
    for index, time in enumerate(scene.times.tolist()):
        before, travelled = max(0, index - 1), scene.drive.travelled
        planes = stage.behind(travelled[index], (travelled[before + 1] - travelled[before]) * shutter)
        for thing in scene.things:
            if thing.seen[index]:
                step = np.diff(thing.centres[before : before + 2], axis=0)[0]
                smear = np.clip(step * shutter, -20, 20)
                thing.sprite.paint(planes, thing.centres[index], thing.lengths[index], smear)
        stage.paint_front(planes)
        for person in scene.people:
            person.paint(planes, time)
        lit = planes.luma * lighting
        for change in (scene.dust, scene.lamps, scene.flicker):
            if change:
                change.apply(lit, time)
        luma = as_bytes(cv2.convertScaleAbs(lit))
        chroma = planes.chroma
        if scene.dust:
            clear = 1 - scene.dust.thickness(time)
            chroma = as_bytes(cv2.convertScaleAbs(chroma, alpha=clear, beta=128 * (1 - clear)))
        planes = Planes(sensor.apply(scene.shake.apply(luma, time) if scene.shake else luma), chroma)
        if scene.clock:
            scene.clock.apply(planes, time)
        yield planes
