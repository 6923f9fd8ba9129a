"""The networks, by their `--arch` name. docs/models.md says what each is for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import nn

from seamwatch.errors import SeamwatchError
from seamwatch_training.networks import backbones
from seamwatch_training.networks.af_fpn import AfFpn
from seamwatch_training.networks.anchor_free_head import AnchorFreeHead
from seamwatch_training.networks.anchor_head import AnchorHead
from seamwatch_training.networks.blocks import CrossStage, smooth
from seamwatch_training.networks.box_losses import ciou, eiou, giou
from seamwatch_training.networks.detector import Detector
from seamwatch_training.networks.necks import BottomUp, TopDownNeck, YoloV5Neck, yolo_v4_neck
from seamwatch_training.networks.region_head import FeaturePyramid, RegionHead


@dataclass(frozen=True)
class Recipe:
    build: Callable[[int, bool], Detector]
    """Takes the number of classes, and whether to start from ImageNet weights, where the backbone has them."""
    peak_rate: float = 2e-3
    batch_size: int = 8
    backbone_share: float = 0.5
    """Of the rate. A backbone that keeps more of what it knew does better on cameras that it has not seen."""


def swift(classes: int, pretrained: bool) -> Detector:
    backbone = backbones.mobilenet_v3_small(pretrained)
    return Detector(backbone, TopDownNeck(backbone.channels, 64, (3, 5, 5)), AnchorFreeHead(64, classes, stride=8))


def yolov5s(classes: int, _pretrained: bool) -> Detector:
    backbone = backbones.csp_darknet_small()
    return Detector(backbone, YoloV5Neck(backbone.channels), AnchorHead(backbone.channels, classes, giou))


def yolov5s_mobilenetv3_affpn(classes: int, pretrained: bool) -> Detector:
    backbone = backbones.mobilenet_v3_large(pretrained)
    pan = BottomUp([smooth(128, 128, 3, 2), smooth(256, 256, 3, 2)], [CrossStage(384, 256), CrossStage(512, 512)])
    return Detector(backbone, nn.Sequential(AfFpn(backbone.channels), pan), AnchorHead((128, 256, 512), classes, giou))


def yolov4_mobilenet_cbam(classes: int, _pretrained: bool) -> Detector:
    backbone = backbones.mobilenet_v1()
    return Detector(backbone, yolo_v4_neck(backbone.channels), AnchorHead(backbone.channels, classes, ciou))


def yolov5s_cbam_bifpn(classes: int, _pretrained: bool) -> Detector:
    backbone = backbones.csp_darknet_small(attention=True, from_stride=4)
    return Detector(backbone, YoloV5Neck(backbone.channels, bifpn=True), AnchorHead(backbone.channels, classes, eiou))


def fasterrcnn_cbam(classes: int, pretrained: bool, attention_after: int = 3) -> Detector:
    backbone = backbones.resnet50(pretrained, attention_after)
    return Detector(backbone, FeaturePyramid(backbone.channels), RegionHead(classes))


RECIPES = {
    "swift": Recipe(swift, batch_size=16, backbone_share=0.2),
    "yolov5s": Recipe(yolov5s),
    "yolov5s-mobilenetv3-affpn": Recipe(yolov5s_mobilenetv3_affpn),
    "yolov4-mobilenet-cbam": Recipe(yolov4_mobilenet_cbam),
    "yolov5s-cbam-bifpn": Recipe(yolov5s_cbam_bifpn),
    "fasterrcnn-cbam": Recipe(fasterrcnn_cbam, peak_rate=4e-4, batch_size=4),
}
VARIANTS = {
    f"fasterrcnn-cbam{stage}": Recipe(partial(fasterrcnn_cbam, attention_after=stage), peak_rate=4e-4, batch_size=4)
    for stage in (2, 4)
}


def recipe_for(arch: str) -> Recipe:
    known = RECIPES | VARIANTS
    if arch not in known:
        raise SeamwatchError(f"no network is called {arch!r}; choose from {', '.join(known)}")
    return known[arch]
