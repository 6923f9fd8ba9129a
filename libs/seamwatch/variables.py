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
        if variable[1] not in os.environ:
            raise SeamwatchError(f"the environment variable {variable[1]} is not set")
        return quote(os.environ[variable[1]], safe="") if variable.start() < login_end else os.environ[variable[1]]

    return _VARIABLE.sub(value, text)


def resolve_path(folder: Path, written: str) -> Path:
    return folder / os.path.expanduser(written.replace("\\", "/"))
