"""Who may reach the OPC UA server, and who may write to it."""

import hmac
from typing import Any

from asyncua import Server, ua
from asyncua.crypto.permission_rules import User, UserRole

from seamwatch.control_settings import OpcUaSettings
from seamwatch.errors import SeamwatchError
from seamwatch.server_settings import is_loopback
from seamwatch.site import Site
from seamwatch.variables import expand_variables

ENCRYPTED = [
    ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
    ua.SecurityPolicyType.Aes128Sha256RsaOaep_SignAndEncrypt,
    ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
]


class Users:
    """asyncua's own manager lets `admin` in with any password. Here nobody is an administrator."""

    def __init__(self, site: Site, settings: OpcUaSettings) -> None:
        if not is_loopback(settings.listen) and not (settings.users and settings.certificate):
            raise SeamwatchError(
                f"OPC UA on {settings.listen}, beyond loopback, needs `users`, a `certificate` and a `key`. "
                "`seamwatch certificates` makes the files"
            )
        self._site, self._settings = site, settings
        self._passwords = {user.name: expand_variables(user.password).encode() for user in settings.users}
        if not all(self._passwords.values()):
            raise SeamwatchError("an OPC UA user's password is empty")

    def get_user(self, _: Any, username: str | None = None, password: str | None = None, **__: Any) -> User | None:
        if not self._passwords:
            return User(UserRole.User, "anonymous")
        known = username in self._passwords and hmac.compare_digest(
            (password or "").encode(), self._passwords[username]
        )
        return User(UserRole.User, username) if known else None

    def may_write(self, user: User) -> bool:
        """Once the API wants a token, a nameless client must not get round it through the gateway."""
        if not self._passwords:
            return not (self._site.api.operate_token or self._site.api.read_token)
        return any(each.operate and each.name == user.name for each in self._settings.users)

    async def secure(self, server: Server) -> None:
        settings = self._settings
        server.set_identity_tokens([ua.UserNameIdentityToken if settings.users else ua.AnonymousIdentityToken])
        server.set_security_policy(ENCRYPTED if settings.certificate else [ua.SecurityPolicyType.NoSecurity])
        if settings.certificate:
            certificate, key = (
                self._site.path(path) for path in (settings.certificate, settings.key or settings.certificate)
            )
            try:
                await server.load_certificate(
                    certificate.read_bytes(), "der" if certificate.suffix == ".der" else "pem"
                )
                await server.load_private_key(key.read_bytes(), format="pem")
            except (ValueError, TypeError):
                raise SeamwatchError(f"{certificate} and {key} are not a certificate and its unencrypted key") from None
