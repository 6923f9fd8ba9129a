"""Small layers that backbones, necks and heads share."""

import torch
from torch import Tensor, nn

Activation = type[nn.ReLU | nn.SiLU]


def convolution(
    inputs: int,
    outputs: int,
    kernel: int = 1,
    stride: int = 1,
    *,
    groups: int = 1,
    dilation: int = 1,
    activation: Activation = nn.ReLU,
) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, dilation * (kernel // 2), dilation, groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), activation(inplace=True))


def smooth(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    """YOLOv5's convolution."""
    return convolution(inputs, outputs, kernel, stride, activation=nn.SiLU)


def separable(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(convolution(inputs, inputs, kernel, stride, groups=inputs), convolution(inputs, outputs))


def doubled(features: Tensor) -> Tensor:
    return nn.functional.interpolate(features, scale_factor=2.0)


def cell_centres(features: Tensor, stride: int) -> Tensor:
    """Return cells x 2, in input pixels."""
    rows, columns = (torch.arange(side, device=features.device) + 0.5 for side in features.shape[2:])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=2).flatten(0, 1) * stride


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)  # type: ignore[no-untyped-call]


class CrossStage(nn.Module):
    """C3: half the channels go through bottlenecks, and half around them."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, *, residual: bool = False) -> None:
        super().__init__()
        half, bottleneck = outputs // 2, Residual if residual else nn.Sequential
        bottlenecks = (bottleneck(smooth(half, half), smooth(half, half, 3)) for _ in range(depth))
        self.through = nn.Sequential(smooth(inputs, half), *bottlenecks)
        self.around = smooth(inputs, half)
        self.merge = smooth(outputs, outputs)

    def forward(self, features: Tensor) -> Tensor:
        return self.merge(torch.cat([self.through(features), self.around(features)], dim=1))


class PyramidPool(nn.Module):
    """SPP: sets the maxima over 5, 9 and 13 cells beside the features. Three pools of 5 in a row give the same."""

    def forward(self, features: Tensor) -> Tensor:
        pooled = [features]
        for _ in range(3):
            pooled.append(nn.functional.max_pool2d(pooled[-1], 5, stride=1, padding=2))
        return torch.cat(pooled, dim=1)  # N x 4 channels x H x W


class Cbam(nn.Module):
    """Weighs channels, then places (Woo et al., 2018)."""

    def __init__(self, channels: int, reduction: int = 16, kernel: int = 7) -> None:
        super().__init__()
        hidden = max(1, channels // reduction)
        self.squeeze = nn.Conv2d(channels, hidden, 1, bias=False)
        self.expand = nn.Conv2d(hidden, channels, 1, bias=False)
        self.places = nn.Conv2d(2, 1, kernel, padding=kernel // 2, bias=False)
        # Both gates start open and even, so that the block leaves a pretrained backbone's features as they are.
        nn.init.zeros_(self.expand.weight)
        nn.init.zeros_(self.places.weight)

    def forward(self, features: Tensor) -> Tensor:
        mean, peak = features.mean(dim=(2, 3), keepdim=True), features.amax(dim=(2, 3), keepdim=True)
        features = features * (2 * self.expand(self.squeeze(mean).relu() + self.squeeze(peak).relu()).sigmoid())
        summary = torch.cat([features.mean(dim=1, keepdim=True), features.amax(dim=1, keepdim=True)], dim=1)
        return features * (2 * self.places(summary).sigmoid())
