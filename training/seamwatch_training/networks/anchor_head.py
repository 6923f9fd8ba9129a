"""YOLO's head: three anchors a cell and level, each with a box, an objectness and class scores."""

import numpy as np
import torch
from scipy.cluster.vq import kmeans
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from seamwatch_training.networks.blocks import cell_centres
from seamwatch_training.networks.box_losses import BoxLoss, overlap
from seamwatch_training.networks.detector import Head, Losses

ANCHORS_A_LEVEL = 3
MOST_STRETCH = 4.0
"""A guess's side is at most this many times its anchor's."""
LABEL_SMOOTHING = 0.05
BOX_WEIGHT = 5.0


class AnchorHead(Head):
    anchors: Tensor
    """Levels x anchors x 2, in pixels."""

    def __init__(self, widths: tuple[int, ...], classes: int, box_loss: BoxLoss) -> None:
        super().__init__()
        self.strides = [32 >> level for level in reversed(range(len(widths)))]
        self.box_loss, self.classes = box_loss, classes
        self.outputs = nn.ModuleList(_output_layer(width, classes) for width in widths)
        self.register_buffer("anchors", torch.tensor([[(s * k, s * k) for k in (2.0, 3, 4)] for s in self.strides]))

    def prepare(self, sizes: Tensor, counts: Tensor) -> None:
        self.anchors.copy_(k_means_anchors(sizes, self.anchors[..., 0].numel()).view_as(self.anchors))

    def forward(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        boxes, logits = self._guess(levels)
        scores = logits.sigmoid()
        return boxes, scores[..., :1] * scores[..., 1:]

    def losses(self, levels: list[Tensor], boxes: Tensor, classes: Tensor) -> Losses:
        guesses, logits = self._guess(levels)
        picture, owner, guess = self._assign(levels, boxes)
        chosen, truths, total = guesses[picture, guess], boxes[picture, owner], max(1, len(guess))
        objectness = torch.zeros_like(logits[..., 0])
        objectness.view(-1).scatter_reduce_(
            0, picture * logits.shape[1] + guess, overlap(chosen.detach(), truths), "amax"
        )
        wanted = one_hot(classes[picture, owner], self.classes) * (1 - LABEL_SMOOTHING) + LABEL_SMOOTHING / 2
        return {
            "box": BOX_WEIGHT * self.box_loss(chosen, truths).sum() / total,
            "object": binary_cross_entropy_with_logits(logits[..., 0], objectness, reduction="sum") / total,
            "class": binary_cross_entropy_with_logits(logits[picture, guess, 1:], wanted, reduction="sum") / total,
        }

    def _guess(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        boxes, logits = [], []
        for index, (features, output, stride) in enumerate(zip(levels, self.outputs, self.strides)):
            raw = output(features).flatten(2).transpose(1, 2).unflatten(2, (ANCHORS_A_LEVEL, -1))  # N x cells x 3 x 5+
            centre = cell_centres(features, stride)[:, None] + (2 * raw[..., :2].sigmoid() - 1) * stride
            half = MOST_STRETCH / 2 * raw[..., 2:4].sigmoid() ** 2 * self.anchors[index]
            boxes.append(torch.cat([centre - half, centre + half], dim=3).flatten(1, 2))
            logits.append(raw[..., 4:].flatten(1, 2))
        return torch.cat(boxes, dim=1), torch.cat(logits, dim=1)

    @torch.no_grad()
    def _assign(self, levels: list[Tensor], boxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Pair each object with the anchors that can stretch to it, in its own cell and the two nearest."""
        centres, sizes = (boxes[..., :2] + boxes[..., 2:]) / 2, boxes[..., 2:] - boxes[..., :2]
        stretch = (sizes[:, :, None, None] / self.anchors).log().abs().amax(dim=4)  # N x objects x levels x anchors
        fits = (stretch < np.log(MOST_STRETCH)) | (stretch == stretch.amin(dim=(2, 3), keepdim=True))
        fits &= stretch.isfinite()
        pairs, first = [], 0
        for level, (features, stride) in enumerate(zip(levels, self.strides)):
            rows, columns = features.shape[2:]
            picture, owner, anchor = fits[:, :, level].nonzero(as_tuple=True)
            place = centres[picture, owner] / stride
            towards = torch.where(place % 1 < 0.5, -1, 1)
            for step in ((0, 0), (1, 0), (0, 1)):
                x, y = (place.long() + towards * towards.new_tensor(step)).T
                on_grid = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
                pairs.append(
                    torch.stack([picture, owner, first + (y * columns + x) * ANCHORS_A_LEVEL + anchor])[:, on_grid]
                )
            first += rows * columns * ANCHORS_A_LEVEL
        picture, owner, guess = torch.cat(pairs, dim=1)
        return picture, owner, guess


def k_means_anchors(sizes: Tensor, count: int) -> Tensor:
    """Return `count` typical sizes, smallest first. In logarithms, distance is a ratio of sides, as matching is."""
    rng = np.random.default_rng(0)
    # Training zooms in and out, and the spread also lets a handful of boxes give distinct anchors.
    points = rng.choice(sizes.log().numpy(), 4000) + rng.normal(0, 0.2, (4000, 1))
    centres = np.resize(kmeans(points, count, iter=3, rng=rng)[0], (count, 2))
    return torch.from_numpy(centres[centres.sum(axis=1).argsort()]).exp().float()


def _output_layer(width: int, classes: int) -> nn.Conv2d:
    layer = nn.Conv2d(width, ANCHORS_A_LEVEL * (5 + classes), 1)
    assert layer.bias is not None
    nn.init.normal_(layer.weight, std=0.01)
    bias = layer.bias.data.zero_().view(ANCHORS_A_LEVEL, -1)
    bias[:, 4] = -4.6  # One anchor in a hundred holds an object.
    bias[:, 5:] = 3 if classes == 1 else 0
    return layer
