"""Narrows a MobileNetV3 backbone: drops the channels that the others can best stand in for, and lets them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor, nn

from seamwatch.errors import SeamwatchError
from seamwatch_training.networks.detector import Detector

Weights = dict[str, Tensor]

CHANNEL_STEP = 8
"""ONNX Runtime's fast convolutions take channels in blocks of this many."""
RIDGE = 1e-4
PLACES_A_BATCH = 4000
_GIVERS = ("conv_pw.", "bn1.", "conv_dw.", "bn2.", "se.conv_expand.")


def prune(network: Detector, share: float, pictures: Iterable[Tensor]) -> None:
    """Drop this share of the wide, inner channels of every inverted-residual block, going by these batches."""
    blocks = {name: block for name, block in network.named_modules() if hasattr(block, "conv_pwl")}
    if not blocks:
        raise SeamwatchError("--prune works on networks with a MobileNetV3 backbone, such as swift")
    seen = _inputs_of(network, [f"{name}.{part}" for name in blocks for part in ("se", "conv_pwl")], pictures)
    narrowed = {
        f"{name}.{key}": value
        for name, block in blocks.items()
        for key, value in _narrowed(block.state_dict(), seen[f"{name}.se"], seen[f"{name}.conv_pwl"], share).items()
    }
    take_widths(network.backbone, narrowed)


def take_widths(backbone: nn.Module, weights: Weights) -> None:
    """Give each layer its weights, and their shape."""
    for prefix, layer in backbone.named_modules(prefix="backbone"):
        for name, tensor in [*layer.named_parameters(prefix, False), *layer.named_buffers(prefix, False)]:
            tensor.data = weights.get(name, tensor.data).clone()
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.groups = len(layer.weight)


@torch.no_grad()
def _inputs_of(network: Detector, layers: list[str], pictures: Iterable[Tensor]) -> dict[str, Tensor]:
    """Return places x channels for each layer."""
    seen = defaultdict(list)

    def note(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        places = inputs[0].movedim(1, -1).flatten(0, 2)
        seen[name].append(places[torch.randperm(len(places))[:PLACES_A_BATCH]])

    hooks = [network.get_submodule(name).register_forward_pre_hook(partial(note, name)) for name in layers]
    network.eval()
    for batch in pictures:
        network.levels(batch)
    network.train()
    for hook in hooks:
        hook.remove()
    return {name: torch.cat(parts) for name, parts in seen.items()}


def _narrowed(block: Weights, squeezed: Tensor, projected: Tensor, share: float) -> Weights:
    gains = block["bn3.weight"] / block["bn3.running_var"].sqrt()
    count = CHANNEL_STEP * max(1, round((1 - share) * projected.shape[1] / CHANNEL_STEP))
    mean, covariance = _moments(projected)
    kept = _most_needed(block["conv_pwl.weight"].flatten(1) * gains[:, None], covariance, count)
    own = {name: value[kept] for name, value in block.items() if name.startswith(_GIVERS) and value.ndim}
    own["conv_pwl.weight"], shift = _refitted(block["conv_pwl.weight"], mean, covariance, kept)
    own["bn3.running_mean"] = block["bn3.running_mean"] - shift
    if "se.conv_reduce.weight" in block:
        own["se.conv_reduce.weight"], shift = _refitted(block["se.conv_reduce.weight"], *_moments(squeezed), kept)
        own["se.conv_reduce.bias"] = block["se.conv_reduce.bias"] + shift
    return own


def _most_needed(weight: Tensor, covariance: Tensor, count: int) -> Tensor:
    """Drop one channel at a time, each the least loss once the rest make up for it (Hassibi and Stork, 1993)."""
    weight, inverse = weight.double(), covariance.inverse()
    kept = torch.ones(len(inverse), dtype=torch.bool)
    while kept.sum() > count:
        least = int(torch.where(kept, weight.square().sum(dim=0) / inverse.diagonal(), torch.inf).argmin())
        stand_in, kept[least] = inverse[least] / inverse[least, least], False
        weight, inverse = (matrix - matrix[:, least, None] * stand_in for matrix in (weight, inverse))
    return kept


def _refitted(weight: Tensor, mean: Tensor, covariance: Tensor, kept: Tensor) -> tuple[Tensor, Tensor]:
    """Return the 1x1 convolution on the kept channels that is nearest to the whole one, and the bias that it lacks."""
    whole = weight.flatten(1).double()
    narrow = torch.linalg.solve(covariance[kept][:, kept], covariance[kept] @ whole.T).T
    return narrow.float().contiguous()[..., None, None], (whole @ mean - narrow @ mean[kept]).float()


def _moments(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the channels' mean and covariance."""
    plain = inputs.T.cov().double()
    return inputs.mean(dim=0).double(), plain + RIDGE * plain.diagonal().mean() * torch.eye(len(plain))
