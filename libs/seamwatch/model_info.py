"""What a Seamwatch model says about itself, in its ONNX metadata."""

from typing import Literal

from pydantic import BaseModel, Field, PositiveInt

from seamwatch.enhancement import Step

METADATA_KEY = "seamwatch"


class ModelInfo(BaseModel, frozen=True):
    """The graph takes N x H x W x 3 uint8 RGB and gives N x (4 + classes) x guesses, as `best_boxes` reads them."""

    format: Literal[1] = 1
    arch: str
    labels: tuple[str, ...] = Field(min_length=1)
    input_size: tuple[PositiveInt, PositiveInt]
    """Width and height in training. The graph takes any multiples of 32."""
    preprocessing: tuple[Step, ...] = ("letterbox",)
    threshold: float = Field(gt=0, lt=1)
    """The score from which a box may start a track."""
    training_data: str
    upright: bool = False
    """It has seen its objects only the right way up."""
