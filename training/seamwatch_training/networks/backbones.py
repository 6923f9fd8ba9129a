"""Backbones. Each gives its features from fine to coarse, ending at stride 32."""

from typing import Self

import timm
from torch import Tensor, nn

from seamwatch.errors import SeamwatchError
from seamwatch_training.networks.blocks import Cbam, CrossStage, PyramidPool, convolution, separable, smooth

IMAGENET_MEAN, IMAGENET_DEVIATION = 114.5, 57.6


class Backbone(nn.Module):
    def __init__(self, stages: list[nn.Module], channels: tuple[int, ...]) -> None:
        super().__init__()
        self.stages, self.channels = nn.ModuleList(stages), channels

    def forward(self, features: Tensor) -> list[Tensor]:
        return [features := stage(features) for stage in self.stages]


class _SettledBackbone(Backbone):
    """Keeps ImageNet's batch statistics, and so needs its input scale.

    Learnt anew on one site's pictures, some channels' variances fall to nothing, and the next camera blows them up.
    """

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def forward(self, features: Tensor) -> list[Tensor]:
        return super().forward((features - IMAGENET_MEAN) / IMAGENET_DEVIATION)


def mobilenet_v3_small(pretrained: bool) -> Backbone:
    stem, blocks = _mobilenet("mobilenetv3_small_100.lamb_in1k", pretrained)
    return Backbone([nn.Sequential(*stem, *blocks[:2]), nn.Sequential(*blocks[2:4]), blocks[4]], (24, 48, 96))


def mobilenet_v3_large(pretrained: bool) -> Backbone:
    stem, blocks = _mobilenet("mobilenetv3_large_100.ra_in1k", pretrained)
    return Backbone([nn.Sequential(*stem, *blocks[:3]), nn.Sequential(*blocks[3:5]), blocks[5]], (40, 112, 160))


def mobilenet_v1() -> Backbone:
    def stage(inputs: int, outputs: int, depth: int) -> list[nn.Module]:
        return [separable(inputs, outputs, stride=2), *(separable(outputs, outputs) for _ in range(depth - 1))]

    early = nn.Sequential(convolution(3, 32, 3, 2), separable(32, 64), *stage(64, 128, 2), *stage(128, 256, 2))
    return Backbone([early, nn.Sequential(*stage(256, 512, 6)), nn.Sequential(*stage(512, 1024, 2))], (256, 512, 1024))


def csp_darknet_small(*, attention: bool = False, from_stride: int = 8) -> Backbone:
    """YOLOv5s's. Its Focus layer slices each 2x2 block into channels, which a 6x6 convolution of stride 2 equals."""

    def stage(width: int, depth: int, *middle: nn.Module) -> nn.Sequential:
        cross = CrossStage(width, width, depth, residual=not middle)
        return nn.Sequential(smooth(width // 2, width, 3, 2), *middle, cross, *([Cbam(width)] if attention else []))

    focus = nn.Sequential(nn.Conv2d(3, 32, 6, 2, 2, bias=False), nn.BatchNorm2d(32), nn.SiLU(inplace=True))
    fine, middle = [nn.Sequential(focus, stage(64, 1)), stage(128, 3)], stage(256, 3)
    coarse = stage(512, 1, smooth(512, 256), PyramidPool(), smooth(1024, 512))
    if from_stride == 4:
        return Backbone([*fine, middle, coarse], (64, 128, 256, 512))
    return Backbone([nn.Sequential(*fine), middle, coarse], (128, 256, 512))


def resnet50(pretrained: bool, attention_after: int) -> Backbone:
    """With CBAM after one of the stages that ResNet's paper numbers 2 to 5."""
    parts = _parts("resnet50.a1_in1k", pretrained)
    stages = [parts[f"layer{number}"] for number in (1, 2, 3, 4)]
    early = nn.Sequential(*(parts[name] for name in ("conv1", "bn1", "act1", "maxpool")))
    for frozen in (early, stages[0]):  # As usual for Faster R-CNN: edges and textures need no relearning.
        frozen.requires_grad_(not pretrained)
    stages[attention_after - 2].add_module("attention", Cbam(64 * 2**attention_after))
    return _SettledBackbone([nn.Sequential(early, *stages[:2]), *stages[2:]], (512, 1024, 2048))


def _mobilenet(name: str, pretrained: bool) -> tuple[list[nn.Module], list[nn.Module]]:
    parts = _parts(name, pretrained)
    return [parts["conv_stem"], parts["bn1"]], list(parts["blocks"].children())


def _parts(name: str, pretrained: bool) -> dict[str, nn.Module]:
    try:
        return dict(timm.create_model(name, pretrained=pretrained).named_children())
    except (OSError, RuntimeError) as error:
        raise SeamwatchError(
            f"the backbone {name} could not be downloaded ({type(error).__name__}): "
            "with no internet, use --from with a bundled model, or --no-pretrained"
        ) from None
