"""The settings of one training run."""

from dataclasses import dataclass

from seamwatch.enhancement import Step
from seamwatch.letterbox import Size


@dataclass(frozen=True)
class Plan:
    arch: str
    epochs: float
    input_size: Size
    batch_size: int = 16
    preprocessing: tuple[Step, ...] = ("letterbox",)
    upright: bool = False
    """The objects have a top and a bottom, as faces do, so pictures are only tilted."""
    pretrained: bool = True
    base: str | None = None
    """The version of the model that is fine-tuned."""
    rate: float | None = None
    """The peak learning rate, if not the network's own."""
    pruned_share: float = 0
    seed: int = 0
