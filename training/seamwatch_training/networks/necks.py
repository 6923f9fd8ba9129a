"""Necks, which mix a backbone's levels. Each takes and gives them from fine to coarse."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

from seamwatch_training.networks.blocks import Cbam, CrossStage, PyramidPool, convolution, doubled, separable, smooth


class TopDownNeck(nn.Module):
    """Adds each level into the next finer one, and gives only the finest."""

    def __init__(self, inputs: tuple[int, ...], channels: int, kernels: tuple[int, ...]) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(convolution(width, channels) for width in inputs)
        self.mixers = nn.ModuleList(separable(channels, channels, kernel) for kernel in kernels)

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        merged = self.mixers[-1](self.laterals[-1](levels[-1]))
        for index in reversed(range(len(levels) - 1)):
            merged = self.mixers[index](self.laterals[index](levels[index]) + doubled(merged))
        return [merged]  # N x channels x H/8 x W/8


class EachLevel(nn.ModuleList):
    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        return [part(level) for part, level in zip(self, levels)]


class Fusion(nn.Module):
    """Sets its inputs side by side and mixes them. With `weighted`, each has a learnt share, as in BiFPN."""

    def __init__(self, mixer: nn.Module, weighted: int = 0) -> None:
        super().__init__()
        self.mixer = mixer
        self.shares = nn.Parameter(torch.ones(weighted)) if weighted else None

    def forward(self, *inputs: Tensor) -> Tensor:
        if self.shares is not None:
            shares = self.shares.relu() / (self.shares.relu().mean() + 1e-4)
            inputs = tuple(shares[index] * features for index, features in enumerate(inputs))
        return self.mixer(torch.cat(inputs, dim=1))


class YoloV5Neck(nn.Module):
    """A pass down and a pass up (PAN). As a BiFPN, fusions are weighted and the middle levels also take their input."""

    def __init__(self, widths: tuple[int, ...], *, bifpn: bool = False) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(smooth(coarse, fine) for fine, coarse in pairwise(widths))
        self.down = nn.ModuleList(Fusion(CrossStage(2 * fine, fine), 2 * bifpn) for fine in widths[:-1])
        self.halve = nn.ModuleList(smooth(fine, fine, 3, 2) for fine in widths[:-1])
        self.skips = [bifpn and coarse != widths[-1] for coarse in widths[1:]]
        self.up = nn.ModuleList(
            Fusion(CrossStage(2 * fine + skip * coarse, coarse), (2 + skip) * bifpn)
            for (fine, coarse), skip in zip(pairwise(widths), self.skips)
        )

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        merged, narrowed = levels[-1], {}
        for index in reversed(range(len(self.down))):
            narrowed[index] = self.narrow[index](merged)
            merged = self.down[index](doubled(narrowed[index]), levels[index])
        outputs = [merged]
        for index, skip in enumerate(self.skips):
            outputs.append(self.up[index](self.halve[index](outputs[-1]), narrowed[index], *[levels[index + 1]] * skip))
        return outputs


class BottomUp(nn.Module):
    """PAN's pass from fine to coarse."""

    def __init__(self, halve: list[nn.Module], mixers: list[nn.Module]) -> None:
        super().__init__()
        self.halve, self.up = nn.ModuleList(halve), nn.ModuleList(map(Fusion, mixers))

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        outputs = [levels[0]]
        for halve, fuse, level in zip(self.halve, self.up, levels[1:]):
            outputs.append(fuse(halve(outputs[-1]), level))
        return outputs


class YoloV4TopDown(nn.Module):
    def __init__(self, widths: tuple[int, ...], mixer: Callable[[int], nn.Module]) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(convolution(2 * width, width) for width in widths[:-1])
        self.narrow = nn.ModuleList(convolution(coarse, fine) for fine, coarse in pairwise(widths))
        self.down = nn.ModuleList(Fusion(mixer(width)) for width in widths[:-1])
        self.top = nn.Sequential(
            _alternating(2 * widths[-1], widths[-1], 3), PyramidPool(), _alternating(4 * widths[-1], widths[-1], 3)
        )

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        outputs = [self.top(levels[-1])]
        for index in reversed(range(len(self.down))):
            enlarged = doubled(self.narrow[index](outputs[0]))
            outputs.insert(0, self.down[index](enlarged, self.laterals[index](levels[index])))
        return outputs


def yolo_v4_neck(inputs: tuple[int, ...]) -> nn.Sequential:
    """CBAM on each level, then SPP and PANet with every 3x3 convolution separable. It keeps the levels' widths."""
    widths = tuple(width // 2 for width in inputs)

    def five_layers(width: int) -> nn.Module:
        return _alternating(2 * width, width, 5)

    return nn.Sequential(
        EachLevel(map(Cbam, inputs)),
        YoloV4TopDown(widths, five_layers),
        BottomUp([separable(*pair, stride=2) for pair in pairwise(widths)], list(map(five_layers, widths[1:]))),
        EachLevel(separable(width, 2 * width) for width in widths),
    )


def _alternating(inputs: int, width: int, depth: int) -> nn.Sequential:
    pairs = ([separable(width, 2 * width), convolution(2 * width, width)] for _ in range(depth // 2))
    return nn.Sequential(convolution(inputs, width), *(layer for pair in pairs for layer in pair))
