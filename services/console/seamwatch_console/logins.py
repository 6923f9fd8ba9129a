"""Logging in with one of the API's tokens. The cookie is signed with that token, and never holds it."""

import base64
import hmac
import json
import time
from typing import NamedTuple

from seamwatch.rpc import bearer
from seamwatch.server_settings import ApiSettings

LIFETIME_SECONDS = 30 * 86_400
"""A wall display that logged itself out in the night would show no alarm."""


class Operator(NamedTuple):
    name: str
    """Empty where there is no login."""
    may_operate: bool


class Logins:
    def __init__(self, settings: ApiSettings) -> None:
        written = {True: settings.operate_token, False: settings.read_token}
        self._keys = {may_operate: bearer(token).encode() for may_operate, token in written.items() if token}

    @property
    def are_needed(self) -> bool:
        return bool(self._keys)

    def cookie_for(self, name: str, token: str) -> str | None:
        for key in self._keys.values():
            if hmac.compare_digest(f"Bearer {token.strip()}".encode(errors="replace"), key):
                claim = base64.b16encode(json.dumps([name, int(time.time()) + LIFETIME_SECONDS]).encode()).decode()
                return f"{claim}.{_signature(key, claim)}"
        return None

    def operator(self, cookie: str) -> Operator | None:
        if not self.are_needed:
            return Operator("", may_operate=True)
        claim, _, signature = cookie.partition(".")
        for may_operate, key in self._keys.items():
            if hmac.compare_digest(signature.encode(), _signature(key, claim).encode()):
                name, expires = json.loads(base64.b16decode(claim))
                return Operator(name, may_operate) if time.time() < expires else None
        return None


def _signature(key: bytes, claim: str) -> str:
    return hmac.new(key, claim.encode(), "sha256").hexdigest()
