"""A detector is a backbone, a neck and a head."""

from typing import NamedTuple

from torch import Tensor, nn


class Guesses(NamedTuple):
    boxes: Tensor
    """N x cells x 4, corners in input pixels."""
    logits: Tensor
    """N x cells x classes."""
    cells: Tensor
    """cells x 2, the pixel that each guess is made from."""


class Detector(nn.Module):
    def __init__(self, backbone: nn.Module, neck: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.backbone, self.neck, self.head = backbone, neck, head

    def forward(self, pictures: Tensor) -> Guesses:
        """Take N x H x W x 3 uint8. The first batch norm absorbs mean and scale, so no pass is spent on them."""
        guesses: Guesses = self.head(self.neck(self.backbone(pictures.permute(0, 3, 1, 2).float())))
        return guesses
