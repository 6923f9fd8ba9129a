"""The settings that decide a camera's events. They travel in its stream, so they hold no secret."""

import hashlib
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator


def _fraction(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError("should be a fraction of the picture, from 0 to 1, and not pixels")
    return value


Fraction = Annotated[float, AfterValidator(_fraction)]
Point = tuple[Fraction, Fraction]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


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


class RuleSettings(Section):
    retention: RetentionSettings | None = None
    blockage: BlockageSettings | None = None
    count: CountSettings | None = None


class CameraSettings(Section):
    model: str | None = None
    zone: tuple[Point, ...] | None = Field(None, min_length=3, max_length=100)
    rules: RuleSettings = RuleSettings(retention=RetentionSettings(), blockage=BlockageSettings())

    @field_validator("zone")
    @classmethod
    def _has_area(cls, zone: tuple[Point, ...] | None) -> tuple[Point, ...] | None:
        if zone and np.linalg.matrix_rank(np.array(zone) - zone[0], tol=1e-6) < 2:
            raise ValueError("has no area: its points lie on one line")
        return zone

    @field_validator("rules", mode="before")
    @classmethod
    def _naming_a_rule_turns_it_on(cls, rules: Any) -> Any:
        return (
            {name: {} if rule is None else rule for name, rule in rules.items()} if isinstance(rules, dict) else rules
        )

    def settings_json(self) -> str:
        return self.model_dump_json(include=set(CameraSettings.model_fields), exclude_none=True)

    @classmethod
    def from_stamp(cls, settings_json: str) -> Self:
        return cls.model_validate_json(settings_json)


def settings_version(settings_json: str) -> str:
    return hashlib.sha256(settings_json.encode()).hexdigest()[:12]
