"""AF-FPN: a feature pyramid with adaptive attention (AAM) at its top and feature enhancement (FEM) at each fusion."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from seamwatch_training.networks.blocks import convolution, doubled, smooth

CONTEXT_WIDTH = 256
CONTEXT_CELLS = (2, 3, 5)
"""The sides of the pooling windows, which leave 0.5, 0.33 and 0.2 of the level's side at any input size."""
DILATIONS = (3, 5, 7)


class AdaptiveAttention(nn.Module):
    """Gives context at three scales, mixed by a weight map for each."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        scales = len(CONTEXT_CELLS)
        self.branches = nn.ModuleList(nn.Conv2d(inputs, CONTEXT_WIDTH, 1) for _ in range(scales))
        self.weigh = nn.Sequential(
            nn.Conv2d(scales * CONTEXT_WIDTH, CONTEXT_WIDTH, 1),
            nn.ReLU(),
            nn.Conv2d(CONTEXT_WIDTH, scales, 3, padding=1),
            nn.Sigmoid(),
        )

    def forward(self, features: Tensor) -> Tensor:
        contexts = []
        for branch, side in zip(self.branches, CONTEXT_CELLS):
            # ONNX has no adaptive pooling for a size that is unknown at export; padding lets any size divide.
            padded = nn.functional.pad(features, (0, side - 1, 0, side - 1), mode="replicate")
            pooled = branch(nn.functional.avg_pool2d(padded, side))
            contexts.append(nn.functional.interpolate(pooled, features.shape[2:], mode="bilinear"))
        weights = self.weigh(torch.cat(contexts, dim=1))  # N x scales x H x W
        return torch.stack([context * weights[:, i : i + 1] for i, context in enumerate(contexts)]).sum(dim=0)


class FeatureEnhancement(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(convolution(width, width, 3, dilation=dilation) for dilation in DILATIONS)

    def forward(self, features: Tensor) -> Tensor:
        first, second, third = (branch(features) for branch in self.branches)
        return (first + second + third) / 3


class AfFpn(nn.Module):
    widths = (128, 256, CONTEXT_WIDTH)

    def __init__(self, inputs: tuple[int, ...]) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(map(smooth, inputs, self.widths))
        self.attention = AdaptiveAttention(inputs[-1])
        self.narrow = nn.ModuleList(smooth(coarse, fine) for fine, coarse in pairwise(self.widths))
        self.enhance = nn.ModuleList(map(FeatureEnhancement, self.widths[:-1]))

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        outputs = [self.laterals[-1](levels[-1]) + self.attention(levels[-1])]
        for index in reversed(range(len(self.enhance))):
            fused = self.laterals[index](levels[index]) + doubled(self.narrow[index](outputs[0]))
            outputs.insert(0, self.enhance[index](fused))
        return outputs
