"""Video that is stored turned or mirrored is upright wherever it is shown."""

import io
import struct

import av
import numpy as np
import pytest
from helpers import START_US, decode, ingest, seamwatch, write_video
from PIL import Image, ImageOps

from seamwatch.v1.events_pb2 import Event
from seamwatch_cli.audit.export import export
from seamwatch_storage.evidence.picture import marked_picture

STORED = np.zeros((256, 384, 3), np.uint8)
STORED[:128, :128] = 255
ONE = 1 << 16
MATRICES = [(x, 0, 0, y) for x in (1, -1) for y in (1, -1)] + [(0, x, y, 0) for x in (1, -1) for y in (1, -1)]


def display_matrix(a, b, c, d):
    return (a * ONE, b * ONE, 0, c * ONE, d * ONE, 0, 0, 0, 1 << 30)


def displayed(a, b, c, d):
    """As ISO 14496-12 defines it: the point (x, y) goes to (ax + cy, bx + dy)."""
    y, x = np.indices(STORED.shape[:2])
    across, down = (place - place.min() for place in (a * x + c * y, b * x + d * y))
    picture = np.zeros((down.max() + 1, across.max() + 1, 3), np.uint8)
    picture[down, across] = STORED
    return picture


def analysed(records):
    first = decode(records)[0]
    return first.pixels.rgb(first.pixels.size)


def difference(picture, expected):
    return np.abs(np.asarray(picture).astype(int) - expected).mean()


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg4"])
@pytest.mark.parametrize("matrix", MATRICES, ids=str)
def test_analysis_evidence_and_export_follow_the_display_matrix(tmp_path, matrix, codec):
    records = ingest(write_video(tmp_path / "a.mp4", [STORED] * 3, codec, matrix=display_matrix(*matrix)))
    assert difference(analysed(records), displayed(*matrix)) < 3
    evidence = Image.open(io.BytesIO(marked_picture(Event(time_us=START_US), records[:-1])))
    assert difference(evidence, displayed(*matrix)) < 15  # It has a caption. Any other orientation differs by over 40.
    export(tmp_path / "out", lambda: records, {}, {}, [])
    with av.open(str(tmp_path / "out" / "video.mp4")) as container:
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == [0, 0.04, 0.08]
    written = frames[0].side_data.get("DISPLAYMATRIX")
    identity = display_matrix(1, 0, 0, 1)
    assert (identity if written is None else struct.unpack("9i", bytes(written))) == display_matrix(*matrix)


def test_an_export_starts_another_file_where_the_orientation_changes(tmp_path):
    plain, mirrored = (
        ingest(write_video(tmp_path / f"{x}.mp4", [STORED] * 3, matrix=display_matrix(x, 0, 0, 1))) for x in (1, -1)
    )
    export(tmp_path / "out", lambda: plain + mirrored, {}, {}, [])
    assert difference(analysed(ingest(tmp_path / "out" / "video-2.mp4")), STORED[:, ::-1]) < 3


def test_a_data_set_is_cut_from_the_upright_picture(tmp_path):
    video = write_video(tmp_path / "a.mp4", [STORED] * 3, matrix=display_matrix(0, -1, -1, 0))
    seamwatch("dataset", video, "--out", tmp_path / "out")
    assert difference(Image.open(next((tmp_path / "out").rglob("*.jpg"))), displayed(0, -1, -1, 0)) < 3


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_and_mirrored_as_its_exif_says(tmp_path, orientation, suffix):
    photograph = Image.fromarray(STORED)
    photograph.getexif()[0x0112] = orientation
    photograph.save(tmp_path / f"a.{suffix}", exif=photograph.getexif())
    assert difference(analysed(ingest(tmp_path)), np.asarray(ImageOps.exif_transpose(photograph))) < 3
