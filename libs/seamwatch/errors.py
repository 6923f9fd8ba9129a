"""The one exception that users are meant to read."""

import re

_LOGIN = re.compile(r"(?<![^\s'\"])[^\s'\"]*:\S*@")


class SeamwatchError(Exception):
    """A fault that the user can mend. Its text names the cause and holds no password."""

    def __init__(self, message: str) -> None:
        # A mistyped URL is taken for a path or a key, and would be quoted with its password.
        super().__init__(_LOGIN.sub("***@", message))
