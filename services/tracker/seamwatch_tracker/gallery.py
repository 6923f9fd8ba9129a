"""What each track has looked like."""

import numpy as np

from seamwatch.arrays import Floats, Ints

REMEMBERED = 100
VECTOR_LENGTH = 127


def remember(gallery: bytes, look: Ints) -> bytes:
    return (gallery + look.tobytes())[-REMEMBERED * len(look) :]


def appearance_distances(galleries: list[bytes], looks: Ints) -> Floats:
    """Return the least cosine distance from each track's gallery to each box."""
    width = looks.shape[1]
    # A track that began without pixels is as unlike every box as any other.
    filled = [gallery if gallery and len(gallery) % width == 0 else bytes(width) for gallery in galleries]
    starts = np.cumsum([0, *map(len, filled[:-1])]) // width
    vectors = np.frombuffer(b"".join(filled), np.int8).reshape(-1, width)
    # Sums of products of bytes are exact in float32, so every CPU gives the same result.
    similarity = vectors.astype(np.float32) @ looks.T.astype(np.float32)
    distances: Floats = 1 - np.maximum.reduceat(similarity, starts).astype(float) / VECTOR_LENGTH**2
    return distances
