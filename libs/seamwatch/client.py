"""The API, as the gateway, the console and the commands reach it."""

from seamwatch.rpc import bearer, open_channel
from seamwatch.server_settings import reachable
from seamwatch.site import Site
from seamwatch.v1.api_pb2_grpc import SeamwatchStub

Headers = tuple[tuple[str, str], ...]


class Client:
    def __init__(self, site: Site) -> None:
        api = site.api
        self._channel = open_channel(site, api.address or reachable(api.listen))
        self.api = SeamwatchStub(self._channel)
        self.to_read = _headers(api.read_token or api.operate_token)
        self.to_operate = _headers(api.operate_token or api.read_token)

    def close(self) -> None:
        self._channel.close()


def _headers(token: str | None) -> Headers:
    return (("authorization", bearer(token)),) if token else ()
