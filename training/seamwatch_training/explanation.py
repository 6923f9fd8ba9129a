"""Shows where a network looks: Grad-CAM (Selvaraju et al., 2017), and the backbone's response at each stride."""

from dataclasses import dataclass

import torch
from torch import Tensor

from seamwatch.arrays import Floats, Picture
from seamwatch_training.networks.detector import Detector


@dataclass(frozen=True)
class Explanation:
    """Maps from 0 to 1, of the input's size."""

    grad_cam: Floats
    features: dict[int, Floats]
    """By stride."""


def explain(network: Detector, picture: Picture, threshold: float, label: int | None = None) -> Explanation:
    """Explain the guesses that pass the threshold, or the best one if none does."""
    planes = torch.from_numpy(picture)[None].permute(0, 3, 1, 2).float()
    stages = network.eval().backbone(planes)
    levels = network.neck(stages)
    scores = network.head(levels)[1][0]
    scores = scores.amax(dim=1) if label is None else scores[:, label]
    explained = scores[scores >= scores.max().clamp(max=threshold)].sum()
    gradients = torch.autograd.grad(explained, levels, materialize_grads=True)

    def enlarged(plane: Tensor) -> Tensor:
        return torch.nn.functional.interpolate(plane[:, None], planes.shape[2:], mode="bilinear")[0, 0].detach()

    heat = [
        enlarged((g.mean(dim=(2, 3), keepdim=True) * level).sum(dim=1).relu()) for g, level in zip(gradients, levels)
    ]
    return Explanation(
        _stretched(torch.stack(heat).sum(dim=0)),
        {planes.shape[2] // stage.shape[2]: _stretched(enlarged(stage.abs().mean(dim=1))) for stage in stages},
    )


def _stretched(plane: Tensor) -> Floats:
    return ((plane - plane.min()) / (plane.max() - plane.min()).clamp(min=1e-30)).numpy()
