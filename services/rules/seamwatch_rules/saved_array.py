"""Arrays and bytes that a rule can keep in its memory, and get back bit for bit."""

import base64
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator


def _as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _restore(saved: tuple[str, list[int], str]) -> NDArray[Any]:
    dtype, shape, text = saved
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()


SavedArray = Annotated[
    NDArray[Any],
    PlainValidator(_restore),
    PlainSerializer(lambda array: (array.dtype.str, array.shape, _as_text(array.tobytes()))),
]
SavedBytes = Annotated[bytes, PlainValidator(lambda text: base64.b64decode(text)), PlainSerializer(_as_text)]


def no_array() -> NDArray[Any]:
    return np.zeros(0, "f4")
