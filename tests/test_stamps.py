"""A release may add a setting or change a default, and no stamp may change its meaning."""

import json
from typing import Annotated, get_args

import pytest
from pydantic import ValidationError

from seamwatch.errors import SeamwatchError
from seamwatch.settings import CameraSettings, Section, settings_version
from seamwatch.site import Camera
from seamwatch.stamps import Implied, read_stamp, write_stamp

CALIBRATION = {"points": [[0.2, 0.9], [0.6, 0.9], [0.7, 0.2], [0.55, 0.2]], "width_mm": 1200, "length_mm": 4000}
EVERY_RULE = {
    "calibration": CALIBRATION,
    "rules": {
        **{rule: {} for rule in ("retention", "blockage", "mask", "gangue", "belt", "speed_advice", "size")},
        "count": {"line": [[0, 0.5], [1, 0.5]]},
        "presence": {"labels": ["bolt", "矸石"]},
    },
}
OPTIONAL_KEYS = {
    "model": "m.onnx",
    "lump_labels": "coal",
    "zone": [[0, 0], [1, 0], [1e-7, 1]],
    "calibration": CALIBRATION,
    "rules": {"belt": {"metres_a_second": 2}, "camera_moved": {"enabled": False}},
}
IMPLIED = {}
"""What a stamp means by leaving a setting out, where that is not None. Add entries, and never change one."""


def sections(kind=CameraSettings):
    if isinstance(kind, type) and issubclass(kind, Section):
        yield kind
        inner = [field.annotation for field in kind.model_fields.values()]
    else:
        inner = get_args(kind)
    for each in inner:
        yield from sections(each)


@pytest.mark.parametrize(
    ("keys", "version"), [({}, "86930585ac83"), (EVERY_RULE, "e931c005fc87"), (OPTIONAL_KEYS, "5dc05745a145")]
)
def test_a_camera_that_uses_nothing_new_has_the_stamp_that_the_first_release_gave_it(keys, version):
    """If this fails, a new setting needs `Implied`, or a changed default makes `run` refuse its earlier folders."""
    stamp = Camera(id="a", source="x", **keys).settings_json()
    assert settings_version(stamp) == version
    assert CameraSettings.from_stamp(stamp) == CameraSettings(**keys)


def test_what_a_stamp_implies_never_changes():
    implied = {
        f"{section.__name__}.{name}": mark.value
        for section in sections()
        for name, field in section.model_fields.items()
        for mark in field.metadata
        if isinstance(mark, Implied)
    }
    assert implied == IMPLIED


def test_a_setting_that_a_stamp_leaves_out_as_none_is_read_back_as_none():
    assert [
        f"{section.__name__}.{name}"
        for section in sections()
        for name, field in section.model_fields.items()
        if type(None) in get_args(field.annotation)
        and field.default is not None
        and not any(isinstance(mark, Implied) for mark in field.metadata)
    ] == []


class First(Section):
    seconds: float = 2


class Second(First):
    margin: Annotated[float, Implied(1)] = 1
    limit: float | None = None


class Third(Section):
    seconds: float = 4
    margin: Annotated[float, Implied(1)] = 3
    limit: Annotated[float | None, Implied(None)] = 5


def stamp_of(settings):
    return write_stamp(settings, set(type(settings).model_fields))


def test_a_new_setting_is_stamped_only_where_it_is_used():
    assert stamp_of(Second()) == stamp_of(Second(margin=1)) == stamp_of(First()) == '{"seconds":2.0}'
    assert read_stamp(Second, stamp_of(Second(margin=2))).margin == 2
    assert read_stamp(First, stamp_of(Second(seconds=9, margin=2))) == First(seconds=9)


def test_a_stamp_keeps_the_defaults_of_its_own_release():
    assert read_stamp(Third, stamp_of(Second())) == Third(seconds=2, margin=1, limit=None)
    assert read_stamp(Second, stamp_of(Third())) == Second(seconds=4, margin=3, limit=5)


def test_a_later_releases_keys_are_passed_over_in_a_stamp_and_refused_in_a_site_file():
    later = json.loads(CameraSettings(**EVERY_RULE).settings_json())
    later["lens"], later["rules"]["spillage"], later["rules"]["belt"]["drift"] = "wide", {"seconds": 1}, 0.1
    assert CameraSettings.from_stamp(json.dumps(later)) == CameraSettings(**EVERY_RULE)
    with pytest.raises(ValidationError, match="3 validation errors"):
        CameraSettings(**later)


def test_a_stamp_of_a_later_format_is_refused():
    assert CameraSettings.from_stamp('{"format": 1}') == CameraSettings()
    with pytest.raises(SeamwatchError, match="format 2, which needs a later Seamwatch"):
        CameraSettings.from_stamp('{"format": 2}')
