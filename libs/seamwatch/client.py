"""The API, as the gateway, the console and the commands reach it."""

from seamwatch.rpc import headers_for, open_channel
from seamwatch.server_settings import reachable
from seamwatch.site import Site
from seamwatch.v1.api_pb2_grpc import SeamwatchStub


class Client:
    def __init__(self, site: Site) -> None:
        api = site.api
        self._channel = open_channel(site, api.address or reachable(api.listen))
        self.api = SeamwatchStub(self._channel)
        self.to_read = headers_for(api.read_token or api.operate_token)
        self.to_operate = headers_for(api.operate_token or api.read_token)

    def close(self) -> None:
        self._channel.close()
