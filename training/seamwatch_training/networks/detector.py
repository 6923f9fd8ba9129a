"""What training, export and `explain` need of a network."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

Losses = dict[str, Tensor]


class Head(nn.Module, ABC):
    """Its `forward` takes the neck's levels, and gives N x guesses x 4 corners in pixels and their class scores."""

    @abstractmethod
    def losses(self, levels: list[Tensor], boxes: Tensor, classes: Tensor) -> Losses:
        """Take N x objects x 4 true boxes, padded with empty ones."""

    def prepare(self, sizes: Tensor, counts: Tensor) -> None:
        """Take the width and height of every training box, and how many there are of each class."""


class Detector(nn.Module):
    def __init__(self, backbone: nn.Module, neck: nn.Module, head: Head) -> None:
        super().__init__()
        self.backbone, self.neck, self.head = backbone, neck, head

    def levels(self, pictures: Tensor) -> list[Tensor]:
        """Take N x H x W x 3 uint8. The first batch norm absorbs mean and scale, so no pass is spent on them."""
        return self.neck(self.backbone(pictures.permute(0, 3, 1, 2).float()))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        return self.head(self.levels(pictures))
