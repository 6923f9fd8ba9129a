"""One guess a cell, taught by task-aligned assignment (Feng et al., TOOD, 2021) and GIoU."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from seamwatch_training.networks.blocks import cell_centres, separable
from seamwatch_training.networks.box_losses import giou, overlap
from seamwatch_training.networks.detector import Head, Losses

CELLS_AN_OBJECT = 10
LEAST_REACH = 4.5
"""In pixels. An object smaller than a cell still gets the nearest one."""
BOX_WEIGHT = 4.0
BALANCE = 0.4
"""At 0 a rare class never outscores the common one that it resembles. At 1 it would raise false alarms."""


class AnchorFreeHead(Head):
    """Each cell gives class scores and its distances to the four sides of the object around it."""

    def __init__(self, channels: int, classes: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.body = separable(channels, channels)
        self.output = nn.Conv2d(channels, 4 + classes, 1)
        assert self.output.bias is not None
        nn.init.normal_(self.output.weight, std=0.01)
        nn.init.constant_(self.output.bias[:4], math.log(2.5))
        nn.init.constant_(self.output.bias[4:], -4.6)  # One cell in a hundred holds an object.
        self._class_weights = torch.ones(classes)

    def prepare(self, sizes: Tensor, counts: Tensor) -> None:
        self._class_weights = (counts.max() / counts.clamp(min=1)) ** BALANCE

    def forward(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        boxes, logits, _ = self._guess(levels[0])
        return boxes, logits.sigmoid()

    def losses(self, levels: list[Tensor], boxes: Tensor, classes: Tensor) -> Losses:
        guesses, logits, cells = self._guess(levels[0])
        owner, quality = _assign(guesses, logits, cells, boxes, classes)
        labels = classes.gather(1, owner)
        wanted = functional.one_hot(labels, logits.shape[2]) * quality[..., None]
        taught, total = quality > 0, quality.sum().clamp(min=1)
        weights = torch.where(taught, self._class_weights.to(logits.device)[labels], 1)[..., None]
        targets = boxes.gather(1, owner[..., None].expand(-1, -1, 4))
        return {
            "box": BOX_WEIGHT * (giou(guesses[taught], targets[taught]) * quality[taught]).sum() / total,
            "class": functional.binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum") / total,
        }

    def _guess(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cells = cell_centres(features, self.stride)
        raw = self.output(self.body(features)).flatten(2).transpose(1, 2)  # N x cells x (4 + classes)
        reach = raw[..., :4].clamp(max=6).exp() * self.stride
        return torch.cat([cells - reach[..., :2], cells + reach[..., 2:]], dim=2), raw[..., 4:], cells


@torch.no_grad()
def _assign(guesses: Tensor, logits: Tensor, cells: Tensor, boxes: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
    """Return for each cell the object that it should learn, and the score that it should give (0: background)."""
    owners = torch.zeros(logits.shape[:2], dtype=torch.long, device=logits.device)
    qualities = torch.zeros_like(logits[..., 0])
    # A picture at a time, or one crowd would pad the whole batch to its size.
    for index, count in enumerate((boxes[..., 2] > 0).sum(dim=1).tolist()):
        if not count:
            continue
        truth = boxes[index, :count, None]  # objects x cells x 4, once broadcast
        half = (truth[..., 2:] - truth[..., :2]) / 2
        within = ((cells - truth[..., :2] - half).abs() < half.clamp(min=LEAST_REACH)).all(dim=2)
        overlaps = overlap(truth, guesses[index])
        alignment = logits[index].sigmoid().T[classes[index, :count]].sqrt() * overlaps**6 * within
        chosen = (alignment >= alignment.topk(CELLS_AN_OBJECT).values[:, -1:]) & (alignment > 0)
        best_overlap = (overlaps * chosen).amax(dim=1, keepdim=True)
        quality = chosen * alignment / alignment.amax(dim=1, keepdim=True).clamp(min=1e-30) * best_overlap
        owners[index] = (overlaps * chosen).argmax(dim=0)
        qualities[index] = quality.gather(0, owners[index][None])[0]
    return owners, qualities
