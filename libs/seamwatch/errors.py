"""The one exception that users are meant to read."""

import re

_LOGIN = re.compile(r"(?<![^\s'\"])[^\s'\":]*:\S*@")


def hide_logins(text: str) -> str:
    """A mistyped URL is taken for a path or a key, and would be quoted with its password."""
    return _LOGIN.sub("***@", text)


class SeamwatchError(Exception):
    """A fault that the user can mend. Its text names the cause and holds no password."""

    def __init__(self, message: str) -> None:
        super().__init__(hide_logins(message).encode(errors="replace").decode())  # A path may not be UTF-8.


def describe(error: Exception) -> str:
    return hide_logins(str(error) if isinstance(error, SeamwatchError | OSError) else f"internal error: {error!r}")


class PortTakenError(SeamwatchError):
    def __init__(self, address: str) -> None:
        super().__init__(f"cannot listen on {address}: the port is taken, or the address is not this host's")
