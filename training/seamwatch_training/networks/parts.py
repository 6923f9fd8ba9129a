"""Backbones, necks and heads that recipes combine."""

import math

import timm
import torch
from torch import Tensor, nn

from seamwatch_training.networks.detector import Guesses


def convolution(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def separable(channels: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(convolution(channels, channels, kernel, groups=channels), convolution(channels, channels))


class MobileNetV3Small(nn.Module):
    """Gives features at strides 8, 16 and 32, without the classifier's wide last layer."""

    channels = (24, 48, 96)

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        whole = dict(timm.create_model("mobilenetv3_small_100.lamb_in1k", pretrained=pretrained).named_children())
        blocks = list(whole["blocks"].children())
        self.stages = nn.ModuleList(
            [nn.Sequential(whole["conv_stem"], whole["bn1"], *blocks[:2]), nn.Sequential(*blocks[2:4]), blocks[4]]
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        return [features := stage(features) for stage in self.stages]


class TopDownNeck(nn.Module):
    """Adds each level into the next finer one, and gives only the finest."""

    def __init__(self, inputs: tuple[int, ...], channels: int, kernels: tuple[int, ...]) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(convolution(width, channels) for width in inputs)
        self.mixers = nn.ModuleList(separable(channels, kernel) for kernel in kernels)

    def forward(self, levels: list[Tensor]) -> Tensor:
        merged: Tensor = self.mixers[-1](self.laterals[-1](levels[-1]))
        for index in reversed(range(len(levels) - 1)):
            enlarged = nn.functional.interpolate(merged, scale_factor=2.0)
            merged = self.mixers[index](self.laterals[index](levels[index]) + enlarged)
        return merged  # N x channels x H/8 x W/8


class AnchorFreeHead(nn.Module):
    """Each cell gives class scores and its distances to the four sides of the object around it."""

    def __init__(self, channels: int, classes: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.body = separable(channels, 3)
        self.output = nn.Conv2d(channels, 4 + classes, 1)
        assert self.output.bias is not None
        nn.init.normal_(self.output.weight, std=0.01)
        nn.init.constant_(self.output.bias[:4], math.log(2.5))
        nn.init.constant_(self.output.bias[4:], -4.6)  # One cell in a hundred holds an object.

    def forward(self, features: Tensor) -> Guesses:
        rows, columns = (torch.arange(side, device=features.device) + 0.5 for side in features.shape[2:])
        cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=2).flatten(0, 1) * self.stride
        raw = self.output(self.body(features)).flatten(2).transpose(1, 2)  # N x cells x (4 + classes)
        reach = raw[..., :4].clamp(max=6).exp() * self.stride
        return Guesses(torch.cat([cells - reach[..., :2], cells + reach[..., 2:]], dim=2), raw[..., 4:], cells)
