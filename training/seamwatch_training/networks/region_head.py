"""Faster R-CNN's two stages, from torchvision.

Its own inference gives lists of any length, one picture at a time. Here it keeps a fixed number of regions, so that
the ONNX graph runs whole batches.
"""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FasterRCNN
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign, roi_align

from seamwatch_training.networks.blocks import cell_centres
from seamwatch_training.networks.box_losses import overlap
from seamwatch_training.networks.detector import Head, Losses

WIDTH = 256
STRIDES = (8, 16, 32)
SHAPES = (0.5, 1.0, 2.0)
ANCHOR_CELLS = (1.5, 3)
"""An anchor's side, in cells of its level."""
POOLED, SAMPLES = 7, 2
SIDE_AT_STRIDE_16 = 64
CANDIDATES, REGIONS, SAME_REGION_IOU = 600, 100, 0.7
REGIONS_TAUGHT = 48


class FeaturePyramid(nn.Module):
    def __init__(self, inputs: tuple[int, ...]) -> None:
        super().__init__()
        self.pyramid = FeaturePyramidNetwork(list(inputs), WIDTH, norm_layer=nn.BatchNorm2d)

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        return list(self.pyramid(_named(levels)).values())


class RegionHead(Head):
    def __init__(self, classes: int) -> None:
        super().__init__()
        no_backbone = nn.Module()
        no_backbone.out_channels = WIDTH  # type: ignore[assignment]
        sides = tuple(tuple(int(stride * cells) for cells in ANCHOR_CELLS) for stride in STRIDES)
        whole = FasterRCNN(
            no_backbone,
            1 + classes,
            rpn_anchor_generator=AnchorGenerator(sides, (SHAPES,) * len(STRIDES)),
            rpn_pre_nms_top_n_train=CANDIDATES,
            rpn_post_nms_top_n_train=3 * REGIONS,
            box_roi_pool=MultiScaleRoIAlign(
                list(map(str, STRIDES)), POOLED, SAMPLES, canonical_scale=SIDE_AT_STRIDE_16, canonical_level=4
            ),
            box_batch_size_per_image=REGIONS_TAUGHT,
        )
        self.rpn, self.roi_heads = whole.rpn, whole.roi_heads

    def losses(self, levels: list[Tensor], boxes: Tensor, classes: Tensor) -> Losses:
        real = boxes[..., 2] > 0
        targets = [{"boxes": b[kept], "labels": c[kept] + 1} for b, c, kept in zip(boxes, classes, real)]
        size = (levels[0].shape[2] * STRIDES[0], levels[0].shape[3] * STRIDES[0])
        pictures = ImageList(boxes.new_empty(len(boxes), 0, *size), [size] * len(boxes))  # Only their size is read.
        regions, first = self.rpn(pictures, _named(levels), targets)
        _, second = self.roi_heads(_named(levels), regions, pictures.image_sizes, targets)
        return {
            "region": first["loss_objectness"] + first["loss_rpn_box_reg"],
            "box": second["loss_box_reg"],
            "class": second["loss_classifier"],
        }

    def forward(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        regions = self._propose(levels)
        logits, steps = self.roi_heads.box_predictor(self.roi_heads.box_head(_pool(levels, regions)))
        scores = logits.softmax(dim=1)[:, 1:] * (1 - _is_empty(regions).flatten()[:, None])
        steps = steps.unflatten(1, (-1, 4))[:, 1:].gather(1, scores.argmax(dim=1)[:, None, None].expand(-1, 1, 4))
        boxes = self.roi_heads.box_coder.decode_single(steps[:, 0], regions.flatten(0, 1))
        return boxes.unflatten(0, (-1, REGIONS)), scores.unflatten(0, (-1, REGIONS))

    def _propose(self, levels: list[Tensor]) -> Tensor:
        """Return N x REGIONS x 4. A region yields to any better one that overlaps it, which needs no loop."""
        objectness, steps = (
            torch.cat([part.flatten(2).transpose(1, 2) for part in parts], dim=1).flatten(1)
            for parts in self.rpn.head(levels)
        )
        anchors = torch.cat(
            [
                (cell_centres(level, stride).repeat(1, 2)[:, None] - stride / 2 + shapes.to(level)).flatten(0, 1)
                for level, stride, shapes in zip(levels, STRIDES, self.rpn.anchor_generator.cell_anchors)
            ]
        )
        # The padding lets a tiny input have enough candidates.
        scores, best = nn.functional.pad(objectness.sigmoid(), (0, CANDIDATES), value=-9).topk(CANDIDATES)
        best = best * (scores >= 0)
        steps = torch.unflatten(steps, 1, (-1, 4)).gather(1, best[..., None].expand(-1, -1, 4))
        boxes = self.rpn.box_coder.decode_single(steps.flatten(0, 1), anchors[best.flatten()])
        boxes = boxes.unflatten(0, (-1, CANDIDATES)).clamp(min=0)
        far = (cell_centres(levels[-1], STRIDES[-1])[-1] + STRIDES[-1] / 2).repeat(2)
        boxes = torch.minimum(boxes, far)
        covered = overlap(boxes[:, :, None], boxes[:, None]).triu(diagonal=1).amax(dim=1) > SAME_REGION_IOU
        kept = (scores - covered.float() - 2 * _is_empty(boxes)).topk(REGIONS).indices
        return boxes.gather(1, kept[..., None].expand(-1, -1, 4)).detach()


def _is_empty(regions: Tensor) -> Tensor:
    """Return 1 for a region that the picture's edge has cut to nothing. It overlaps no other, so none displaces it."""
    return ((regions[..., 2:] - regions[..., :2]).amin(dim=-1) < 1).float()


def _pool(levels: list[Tensor], regions: Tensor) -> Tensor:
    """Pool each region from the level that suits its size, as `MultiScaleRoIAlign` does."""
    picture = torch.ones_like(regions[..., :1]).cumsum(dim=0) - 1
    rows = torch.cat([picture, regions], dim=2).flatten(0, 1)
    side = ((rows[:, 3] - rows[:, 1]) * (rows[:, 4] - rows[:, 2])).sqrt()[:, None, None, None]
    fine, middle, coarse = (roi_align(level, rows, POOLED, 1 / s, SAMPLES) for level, s in zip(levels, STRIDES))
    return torch.where(side < SIDE_AT_STRIDE_16, fine, torch.where(side < 2 * SIDE_AT_STRIDE_16, middle, coarse))


def _named(levels: list[Tensor]) -> OrderedDict[str, Tensor]:
    return OrderedDict(zip(map(str, STRIDES), levels))
