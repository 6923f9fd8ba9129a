"""The default network: the most accuracy for each millisecond of CPU time."""

from seamwatch_training.networks.detector import Detector
from seamwatch_training.networks.parts import AnchorFreeHead, MobileNetV3Small, TopDownNeck

WIDTH = 64


def swift(classes: int, pretrained: bool) -> Detector:
    backbone = MobileNetV3Small(pretrained)
    neck = TopDownNeck(backbone.channels, WIDTH, kernels=(3, 5, 5))
    return Detector(backbone, neck, AnchorFreeHead(WIDTH, classes, stride=8))
