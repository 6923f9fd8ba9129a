"""Narrows a MobileNetV3 backbone by dropping the channels that add least to each block's output."""

from torch import Tensor, nn

from seamwatch.errors import SeamwatchError

Weights = dict[str, Tensor]

CHANNEL_STEP = 8
"""ONNX Runtime's fast convolutions take channels in blocks of this many."""
PROJECTION = "conv_pwl.weight"
_GIVERS = ("conv_pw.", "bn1.", "conv_dw.", "bn2.", "se.conv_expand.")
_TAKERS = ("se.conv_reduce.weight", PROJECTION)


def pruned(weights: Weights, share: float) -> Weights:
    """Drop this share of the wide, inner channels of every inverted-residual block."""
    blocks = [name.removesuffix(PROJECTION) for name in weights if name.endswith(PROJECTION)]
    if not blocks:
        raise SeamwatchError("--prune works on networks with a MobileNetV3 backbone, such as swift")
    narrowed = dict(weights)
    for block in blocks:
        own = {name.removeprefix(block): value for name, value in weights.items() if name.startswith(block)}
        gains = own["bn3.weight"] / own["bn3.running_var"].sqrt()
        worth = (own[PROJECTION].flatten(1) * gains[:, None]).norm(dim=0) * own["bn2.weight"].abs()
        kept = worth.topk(CHANNEL_STEP * max(1, round((1 - share) * len(worth) / CHANNEL_STEP))).indices.sort().values
        for name, value in own.items():
            if name in _TAKERS or (name.startswith(_GIVERS) and value.ndim):
                narrowed[block + name] = value.index_select(int(name in _TAKERS), kept)
    return narrowed


def take_widths(backbone: nn.Module, weights: Weights) -> None:
    """Give each layer the shape of its weights, which may have been pruned."""
    for prefix, layer in backbone.named_modules(prefix="backbone"):
        for name, tensor in [*layer.named_parameters(prefix, False), *layer.named_buffers(prefix, False)]:
            tensor.data = weights.get(name, tensor.data).clone()
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.groups = len(layer.weight)
