"""Chooses the frames of a recording that are worth labelling, and writes their first labels. It needs no torch."""

from xml.etree import ElementTree

import numpy as np

from seamwatch.arrays import Floats, Picture
from seamwatch.letterbox import Size
from seamwatch.times import SECOND

THUMBNAIL = (24, 16)
VAL_SHARE, BETWEEN_SPLITS = 0.2, 0.02
MOST_CANDIDATES = 10_000
LEAST_DIFFERENCE = 1.0
"""In grey levels, between thumbnails. Below it two frames show the same thing, as on a stopped belt."""


class Candidates:
    """Thumbnails at an even spacing, which widens so that a recording of any length fits in memory."""

    def __init__(self) -> None:
        self._spacing = SECOND // 5
        self._times: list[int] = []
        self._thumbnails: list[Picture] = []

    def __len__(self) -> int:
        return len(self._times)

    def wants(self, time_us: int) -> bool:
        return not self._times or time_us - self._times[-1] >= self._spacing

    def add(self, time_us: int, thumbnail: Picture) -> None:
        self._times.append(time_us)
        self._thumbnails.append(thumbnail.ravel())
        if len(self) > MOST_CANDIDATES:
            self._times, self._thumbnails, self._spacing = self._times[::2], self._thumbnails[::2], 2 * self._spacing

    def varied(self, count: int, since: float, until: float) -> list[int]:
        """Return times from this part of the recording: each the frame least like those chosen before it."""
        part = slice(int(since * len(self)), int(until * len(self)))
        times, looks = self._times[part], np.array(self._thumbnails[part], np.int16)
        novelty, chosen = np.full(len(times), np.inf), list[int]()
        while len(chosen) < count and novelty.max(initial=0) >= LEAST_DIFFERENCE:
            chosen.append(times[best := int(novelty.argmax())])
            novelty = np.minimum(novelty, np.abs(looks - looks[best]).mean(axis=1))
        return chosen


def choose_frames(recordings: list[Candidates], frames: int) -> list[dict[int, str]]:
    """Return each recording's chosen times with their splits. The last recordings are val, or a single one's end."""
    if len(recordings) == 1:
        parts = {"train": [(0, 0.0, 1 - VAL_SHARE - BETWEEN_SPLITS)], "val": [(0, 1 - VAL_SHARE, 1.0)]}
    else:
        whole, held = [(index, 0.0, 1.0) for index in range(len(recordings))], _fifth(len(recordings))
        parts = {"train": whole[:-held], "val": whole[-held:]}
    chosen: list[dict[int, str]] = [{} for _ in recordings]
    for split, total in (("train", frames - _fifth(frames)), ("val", _fifth(frames))):
        for turn, (index, since, until) in enumerate(parts[split]):
            share = len(range(turn, total, len(parts[split])))
            chosen[index] |= dict.fromkeys(recordings[index].varied(share, since, until), split)
    return chosen


def _fifth(count: int) -> int:
    return max(1, round(VAL_SHARE * count))


def voc_xml(image: str, size: Size, boxes: Floats, names: list[str]) -> bytes:
    """VOC names each class in the file itself, so no class list can go stale."""

    def element(tag: str, content: object) -> ElementTree.Element:
        made = ElementTree.Element(tag)
        if isinstance(content, dict):
            made.extend(element(*pair) for pair in content.items())
        else:
            made.text = str(content)
        return made

    header = {"filename": image, "source": {"database": "model-labelled by Seamwatch"}}
    root = element("annotation", {**header, "size": {"width": size[0], "height": size[1], "depth": 3}})
    for name, box in zip(names, (boxes * (size * 2)).round().astype(int)):
        sides = dict(zip(("xmin", "ymin", "xmax", "ymax"), box))
        root.append(element("object", {"name": name, "difficult": 0, "bndbox": sides}))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8")
