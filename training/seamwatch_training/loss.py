"""Task-aligned assignment (Feng et al., TOOD, 2021), with a quality-aware class loss and GIoU."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from seamwatch_training.networks.detector import Guesses

CELLS_AN_OBJECT = 10
LEAST_REACH = 4.5
"""In pixels. An object smaller than a cell still gets the nearest one."""
BOX_WEIGHT = 4.0


def detection_loss(guesses: Guesses, boxes: Tensor, classes: Tensor) -> Tensor:
    owner, quality = _assign(guesses, boxes, classes)
    wanted = functional.one_hot(classes.gather(1, owner), guesses.logits.shape[2]) * quality[..., None]
    class_loss = functional.binary_cross_entropy_with_logits(guesses.logits, wanted, reduction="sum")
    taught = quality > 0
    targets = boxes.gather(1, owner[..., None].expand(-1, -1, 4))
    box_loss = (generalized_box_iou_loss(guesses.boxes[taught], targets[taught]) * quality[taught]).sum()
    loss: Tensor = (class_loss + BOX_WEIGHT * box_loss) / quality.sum().clamp(min=1)
    return loss


@torch.no_grad()
def _assign(guesses: Guesses, boxes: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
    """Return for each cell the object that it should learn, and the score that it should give (0: background)."""
    truth, guess = boxes[:, :, None], guesses.boxes[:, None]  # N x objects x cells x 4, once broadcast
    size = truth[..., 2:] - truth[..., :2]
    shared = torch.minimum(truth[..., 2:], guess[..., 2:]) - torch.maximum(truth[..., :2], guess[..., :2])
    shared = shared.clamp(min=0).prod(dim=3)
    overlap = shared / (size.prod(dim=3) + (guess[..., 2:] - guess[..., :2]).prod(dim=3) - shared + 1e-9)
    within = ((guesses.cells - truth[..., :2] - size / 2).abs() < (size / 2).clamp(min=LEAST_REACH)).all(dim=3)
    scores = guesses.logits.sigmoid().transpose(1, 2).gather(1, classes[..., None].expand_as(overlap))
    alignment = scores.sqrt() * overlap**6 * within
    chosen = (alignment >= alignment.topk(CELLS_AN_OBJECT, dim=2).values[..., -1:]) & (alignment > 0)
    best_overlap = (overlap * chosen).amax(dim=2, keepdim=True)
    quality = chosen * alignment / alignment.amax(dim=2, keepdim=True).clamp(min=1e-30) * best_overlap
    owner = (overlap * chosen).argmax(dim=1)
    return owner, quality.gather(1, owner[:, None])[:, 0]
