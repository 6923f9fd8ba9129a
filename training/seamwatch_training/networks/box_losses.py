"""Losses between pairs of boxes, given as corners."""

from collections.abc import Callable

import torch
from torch import Tensor
from torchvision.ops import complete_box_iou_loss, distance_box_iou_loss, generalized_box_iou_loss

BoxLoss = Callable[[Tensor, Tensor], Tensor]

giou: BoxLoss = generalized_box_iou_loss
ciou: BoxLoss = complete_box_iou_loss


def eiou(guess: Tensor, truth: Tensor) -> Tensor:
    """DIoU, plus the errors of width and of height against the box that holds both (Zhang et al., 2022)."""
    hull = torch.maximum(guess[:, 2:], truth[:, 2:]) - torch.minimum(guess[:, :2], truth[:, :2])
    error = (guess[:, 2:] - guess[:, :2]) - (truth[:, 2:] - truth[:, :2])
    return distance_box_iou_loss(guess, truth) + (error**2 / (hull**2 + 1e-7)).sum(dim=1)


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """Return intersection over union, broadcast over all but the last dimension."""
    shared = torch.minimum(first[..., 2:], second[..., 2:]) - torch.maximum(first[..., :2], second[..., :2])
    intersection = _area(shared.clamp(min=0))
    union = _area(first[..., 2:] - first[..., :2]) + _area(second[..., 2:] - second[..., :2]) - intersection
    return intersection / (union + 1e-9)


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]
