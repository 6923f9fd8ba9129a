"""An array that a rule can keep in its memory, and get back bit for bit."""

import base64
from typing import Annotated

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from seamwatch.arrays import Floats

SavedArray = Annotated[
    Floats,
    PlainValidator(lambda text: np.frombuffer(base64.b64decode(text), "<f8")),
    PlainSerializer(lambda array: base64.b64encode(array.astype("<f8").tobytes()).decode(), return_type=str),
]
"""Flat, of 64-bit floats."""
