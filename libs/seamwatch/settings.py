"""The settings that decide a camera's events. They travel in its stream, so they hold no secret.

A new setting defaults to None or has an `Implied` value: see `seamwatch.stamps`.
"""

import hashlib
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from seamwatch.class_names import names_load, names_people
from seamwatch.stamps import as_stamped, read_stamp, write_stamp


def _fraction(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError("should be a fraction of the picture, from 0 to 1, and not pixels")
    return value


def one_or_many(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


Fraction = Annotated[float, AfterValidator(_fraction)]
Point = tuple[Fraction, Fraction]
Share = Annotated[float, Field(gt=0, le=1)]
Seconds = Annotated[float, Field(ge=0.2, le=3600)]
AnyLabels = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]
Labels = Annotated[AnyLabels, Field(min_length=1)]
Score = Annotated[float, Field(ge=0.01, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_stamped(cls, given: Any, info: ValidationInfo) -> Any:
        return as_stamped(cls, given, info)


class RetentionSettings(Section):
    distance: Fraction = Field(5 / 720, gt=0)
    seconds: float = Field(50 / 30, ge=0.2, le=600)
    unseen_seconds: float = Field(3, gt=0, le=3600)


class BlockageSettings(Section):
    lumps: int = Field(3, ge=1)


class CountSettings(Section):
    line: tuple[Point, Point]
    band: Fraction = 10 / 720

    @field_validator("line")
    @classmethod
    def _has_length(cls, line: tuple[Point, Point]) -> tuple[Point, Point]:
        if line[0] == line[1]:
            raise ValueError("needs two different points")
        return line


class MaskSettings(Section):
    seconds: Seconds = 2
    unseen_seconds: Seconds = 5
    least_size: Fraction = 16 / 720


class GangueSettings(Section):
    labels: Labels = ("gangue",)
    seconds: Seconds = 5
    mixed_from: Share = 0.1
    gangue_from: Share = 0.6
    limit: Share = 0.3

    @model_validator(mode="after")
    def _steps_rise(self) -> Self:
        if self.mixed_from > self.gangue_from:
            raise ValueError("needs `mixed_from` to be at most `gangue_from`")
        return self


class PresenceSettings(Section):
    labels: Labels
    seconds: float = Field(0.1, ge=0, le=3600)
    unseen_seconds: Seconds = 3


class BeltSettings(Section):
    seconds: Seconds = 2
    start_seconds: Seconds = 10
    least_speed: float = Field(0.03, gt=0, le=1)
    slow_share: float = Field(0.6, ge=0, lt=1)
    slow_seconds: Seconds = 5
    metres_a_second: PositiveFloat | None = None
    empty_seconds: Seconds = 10


class SpeedAdviceSettings(Section):
    high_from: PositiveFloat = 3
    seconds: Seconds = 3
    empty_seconds: Seconds = 60


class SizeSettings(Section):
    medium_from: PositiveFloat = 25
    large_from: PositiveFloat = 100
    oversize: PositiveFloat = 300

    @model_validator(mode="after")
    def _steps_rise(self) -> Self:
        if self.medium_from > self.large_from:
            raise ValueError("needs `medium_from` to be at most `large_from`")
        return self


class BlindSettings(Section):
    seconds: Seconds = 2
    frozen_seconds: Seconds = 5


class MovedSettings(Section):
    enabled: bool = True
    seconds: Seconds = 3
    view: int = 1
    """Changed by the user to accept a new view."""


class Calibration(Section):
    """A rectangle on the belt: its corners in order, and the lengths of its first and second sides."""

    points: tuple[Point, Point, Point, Point]
    width_mm: float = Field(ge=10, le=1e6)
    length_mm: float = Field(ge=10, le=1e6)

    @field_validator("points")
    @classmethod
    def _is_convex(cls, points: tuple[Point, ...]) -> tuple[Point, ...]:
        sides = np.diff(np.array([*points, *points[:2]]) @ (1, 1j))
        turns = (sides[:-1].conj() * sides[1:]).imag
        if not (turns.min() > 1e-5 or turns.max() < -1e-5):
            raise ValueError("should be a rectangle's four corners, in order around it")
        return points


class RuleSettings(Section):
    retention: RetentionSettings | None = None
    blockage: BlockageSettings | None = None
    count: CountSettings | None = None
    mask: MaskSettings | None = None
    gangue: GangueSettings | None = None
    presence: PresenceSettings | None = None
    belt: BeltSettings | None = None
    speed_advice: SpeedAdviceSettings | None = None
    size: SizeSettings | None = None
    camera_blind: BlindSettings = BlindSettings()
    camera_moved: MovedSettings = MovedSettings()

    @property
    def watches_belt(self) -> bool:
        """Whether `belt_stopped` is raised. Without it, a stopped belt would pass for a jam or for no load."""
        return bool(self.retention or self.blockage or self.belt or self.speed_advice)

    @property
    def presence_labels(self) -> tuple[str, ...]:
        """Each once, in the order of their bits in Modbus."""
        return tuple(dict.fromkeys(self.presence.labels)) if self.presence else ()


class ClassSettings(Section):
    """What is not set is as for the camera."""

    min_score: Score | None = None
    min_size: Fraction | None = None


class _ByClass(dict[str, ClassSettings]):
    def __hash__(self) -> int:  # type: ignore[override]
        """Settings are frozen, and serve as keys of caches."""
        return hash(frozenset(self.items()))


class CameraSettings(Section):
    model: str | None = None
    lump_labels: AnyLabels | None = None
    """The classes that count as material. `is_material` has the default."""
    min_score: Score | None = None
    """Takes the place of the model's threshold."""
    min_size: Fraction | None = None
    """Of a box's longer side, in picture heights."""
    classes: dict[str, ClassSettings] | None = None
    zone: tuple[Point, ...] | None = Field(None, min_length=3, max_length=100)
    calibration: Calibration | None = None
    rules: RuleSettings = RuleSettings(retention=RetentionSettings(), blockage=BlockageSettings())

    @field_validator("zone")
    @classmethod
    def _has_area(cls, zone: tuple[Point, ...] | None) -> tuple[Point, ...] | None:
        if zone and np.linalg.matrix_rank(np.array(zone) - zone[0], tol=1e-6) < 2:
            raise ValueError("has no area: its points lie on one line")
        return zone

    @field_validator("classes")
    @classmethod
    def _in_order(cls, classes: dict[str, ClassSettings] | None) -> _ByClass | None:
        """The order in the site file must not change the stamp."""
        return _ByClass(sorted(classes.items())) if classes else None

    @field_validator("rules", mode="before")
    @classmethod
    def _naming_a_rule_turns_it_on(cls, rules: Any) -> Any:
        return (
            {name: {} if rule is None else rule for name, rule in rules.items()} if isinstance(rules, dict) else rules
        )

    @model_validator(mode="after")
    def _lengths_have_a_calibration(self) -> Self:
        if not self.calibration and (self.rules.size or (self.rules.belt and self.rules.belt.metres_a_second)):
            raise ValueError("needs a `calibration` for its `size` rule or `metres_a_second`")
        return self

    @property
    def geometry(self) -> tuple[object, ...]:
        """All that is drawn on the picture, and is wrong once the camera has moved."""
        return self.zone, self.calibration, self.rules.count and self.rules.count.line

    @property
    def model_name(self) -> str:
        return self.model or ("masks" if self.rules.mask else "lumps")

    @property
    def filters_boxes(self) -> bool:
        return bool(self.min_score or self.min_size or self.classes)

    @property
    def min_scores(self) -> list[float]:
        """All that are set, for the camera or for a class."""
        scores = [self.min_score, *(own.min_score for own in (self.classes or {}).values())]
        return [score for score in scores if score]

    def limits_of(self, label: str) -> tuple[float | None, float]:
        """Return a class's `min_score`, or None for the model's threshold, and its `min_size`."""
        own = (self.classes or {}).get(label, self)
        return own.min_score or self.min_score, (self.min_size or 0) if own.min_size is None else own.min_size

    def is_material(self, label: str) -> bool:
        """By default a class is, unless it is people's, or `presence` watches for it and it is no kind of load."""
        if self.lump_labels is not None:
            return label in self.lump_labels
        rules = self.rules
        if rules.gangue and label in rules.gangue.labels:
            return True
        if names_people(label):
            return False
        return not (rules.presence and label in rules.presence.labels) or names_load(label)

    def labels_needed(self) -> dict[str, tuple[str, ...]]:
        """Return, by setting, the classes without which it could never decide anything."""
        rules = self.rules
        return {
            "lump_labels": self.lump_labels or (),
            "classes": tuple(self.classes or ()),
            "mask": ("mask", "no_mask") if rules.mask else (),
            "gangue": rules.gangue.labels if rules.gangue else (),
            "presence": rules.presence.labels if rules.presence else (),
        }

    def settings_json(self) -> str:
        return write_stamp(self, set(CameraSettings.model_fields))

    @staticmethod
    @lru_cache(maxsize=4096)
    def from_stamp(settings_json: str) -> "CameraSettings":
        return read_stamp(CameraSettings, settings_json)


def settings_version(settings_json: str) -> str:
    return hashlib.sha256(settings_json.encode()).hexdigest()[:12]
