"""Commands whose libraries are optional."""

from collections.abc import Iterator
from contextlib import contextmanager

from seamwatch.errors import SeamwatchError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as missing:
        raise SeamwatchError(f"this needs {missing.name}: in the checkout, run pip install '.[{extra}]'") from None
