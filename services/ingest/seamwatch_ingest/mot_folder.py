"""A MOTChallenge sequence folder, whose detections stand in for the detector."""

import configparser
import math
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from seamwatch.arrays import Floats
from seamwatch.errors import SeamwatchError
from seamwatch.limits import MAX_BOXES, MAX_SEQUENCE_FRAMES, check_picture_size
from seamwatch.times import SECOND
from seamwatch.v1.frames_pb2 import Detections
from seamwatch_ingest.stamper import Piece, StreamTiming

INFO = "seqinfo.ini"
THRESHOLD = 0.5
LABEL = "object"


class SequenceInfo(BaseModel, allow_inf_nan=False):
    fps: float = Field(alias="framerate", ge=0.01, le=1000)
    frames: int = Field(alias="seqlength", ge=1, le=MAX_SEQUENCE_FRAMES)
    width: int = Field(alias="imwidth", ge=1)
    height: int = Field(alias="imheight", ge=1)
    images: str = Field("img1", alias="imdir")


def read_info(folder: Path) -> SequenceInfo:
    path, parser = folder / INFO, configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string("\n".join(line.strip() for _, line in _lines(path)))
        info = SequenceInfo.model_validate(dict(parser["Sequence"]))
    except (configparser.Error, KeyError):
        raise SeamwatchError(f"{path} should be a [Sequence] heading over key=value lines, each key once") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise SeamwatchError(f"{path}: {fault['loc'][0]}: {fault['msg']}") from None
    check_picture_size(info.width, info.height, folder)
    return info


class MotDetections:
    def __init__(self, folder: Path) -> None:
        self.info = read_info(folder)
        self._path = folder / "det" / "det.txt"
        self.frames = self.info.frames
        self.timing = StreamTiming(round(SECOND / self.info.fps))
        self._rows = self._read_rows()

    def pieces(self) -> Iterator[Piece]:
        info, rows = self.info, self._rows
        boxes = np.c_[rows[:, 1:3], rows[:, 1:3] + rows[:, 3:5]] / ((info.width, info.height) * 2)
        first = 0
        for frame in range(1, info.frames + 1):
            end = int(rows[:, 0].searchsorted(frame, side="right"))
            detections = Detections(
                width=info.width,
                height=info.height,
                boxes=boxes[first:end].ravel().tolist(),
                scores=rows[first:end, 5].tolist(),
                classes=[0] * (end - first),
                labels=[LABEL],
                threshold=THRESHOLD,
            )
            yield Piece(detections, round((frame - 1) * SECOND / info.fps))
            first = end

    def signature(self) -> bytes:
        return self.info.model_dump_json(exclude={"images"}).encode() + self._rows.tobytes()

    def _read_rows(self) -> Floats:
        """Return frame, left, top, width, height and score, by frame."""
        values, columns = array("d"), 0
        for number, line in _lines(self._path):
            if (row := line.rstrip(" \t\r\n,;")) and not row.startswith("#"):
                fields, where = (
                    row.split(next((mark for mark in ";\t," if mark in row), None)),
                    f"{self._path}, line {number}",
                )
                values.extend(self._parse(fields, where))
                # A comma within a number would shift the values after it.
                if len(fields) != (columns := columns or len(fields)):
                    raise SeamwatchError(f"{where}: {len(fields)} values, where the lines before have {columns}")
        if not values:
            raise SeamwatchError(f"{self._path} is empty")
        rows = np.frombuffer(values).reshape(-1, 6)
        rows = rows[(rows[:, 3:5] > 0).all(axis=1)]
        if (rows[:, 5] == -1).all():  # The format's way to say that there are no scores.
            rows[:, 5] = 1
        crowds = np.bincount(rows[:, 0].astype(int), minlength=1)
        if crowds.max() > MAX_BOXES:
            raise SeamwatchError(
                f"{self._path}: frame {crowds.argmax()} has {crowds.max()} boxes, over the limit of {MAX_BOXES}"
            )
        return np.asfortranarray(rows[np.lexsort(rows.T[::-1])])

    def _parse(self, fields: list[str], where: str) -> list[float]:
        try:
            frame, _, left, top, width, height, score = (float(field.strip('" ,')) for field in fields[:7])
        except ValueError:
            raise SeamwatchError(
                f"{where}: expected numbers, written like 12.5, for frame, id, left, top, width, height, score"
            ) from None
        reach = 10 * max(self.info.width, self.info.height)
        if not math.isfinite(score) or not all(abs(value) <= reach for value in (left, top, width, height)):
            raise SeamwatchError(f"{where}: the box is not finite, or lies far outside the picture")
        if not frame.is_integer() or not 1 <= frame <= self.info.frames:
            raise SeamwatchError(f"{where}: frame {frame:g} is not among the 1 to {self.info.frames} that {INFO} gives")
        return [frame, left, top, width, height, score]


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from enumerate(file, 1)
    except OSError as error:
        raise SeamwatchError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SeamwatchError(f"{path} is not UTF-8 text: save it as UTF-8") from None
