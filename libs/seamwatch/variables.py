"""`${NAME}` in a site file stands for an environment variable, so that the file need hold no secret."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from seamwatch.errors import SeamwatchError

URL_START = re.compile(r"([A-Za-z][\w+.-]+)://")
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def expand_variables(text: str) -> str:
    """Fill in each variable, escaped where it stands in a URL's login."""
    login_end = text.rfind("@") if URL_START.match(text) else -1

    def value(variable: re.Match[str]) -> str:
        return quote(_look_up(variable[1]), safe="") if variable.start() < login_end else _look_up(variable[1])

    return _VARIABLE.sub(value, text)


def _look_up(name: str) -> str:
    """A file can arrive while a service runs, as an environment variable cannot."""
    if name in os.environ:
        return os.environ[name]
    if not (folder := os.environ.get("SEAMWATCH_SECRETS")):
        raise SeamwatchError(f"the environment variable {name} is not set")
    try:
        return Path(folder, name).read_text(encoding="utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeDecodeError):
        raise SeamwatchError(
            f"{name} is neither an environment variable nor a readable UTF-8 file in {folder}"
        ) from None


def resolve_path(folder: Path, written: str) -> Path:
    return folder / os.path.expanduser(written.replace("\\", "/"))
