"""What a class's name says that it is, for a camera that does not list its `lump_labels`."""

import re
from functools import lru_cache

PEOPLE = (
    *("person", "people", "human", "pedestrian", "worker", "miner", "man", "men", "woman", "women"),
    *("face", "head", "hand", "mask", "respirator", "helmet", "hardhat", "hat", "vest", "glove", "boot", "goggle"),
    *("人", "矿工", "安全帽", "头盔", "口罩", "手套", "反光衣"),
)
LOAD = ("lump", "coal", "gangue", "rock", "stone", "ore", "object", "块", "煤", "矸", "石")


@lru_cache(maxsize=4096)
def names_people(label: str) -> bool:
    """People, their parts and what they wear: `Person`, `no_mask`, `NO-Hardhat`, `safetyVests`."""
    return _holds(label, PEOPLE)


@lru_cache(maxsize=4096)
def names_load(label: str) -> bool:
    return _holds(label, LOAD)


def _holds(label: str, known: tuple[str, ...]) -> bool:
    """Latin words must match whole, or `manganese` would be a man. Chinese has no spaces to go by."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", label)}
    words |= {label.lower(), *(word.removeprefix("no") for word in words)}
    return any(not words.isdisjoint((word, word + "s")) if word.isascii() else word in label for word in known)
