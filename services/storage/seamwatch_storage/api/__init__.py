"""The gRPC API that SCADA, the gateway and the console use."""

import grpc
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection

from seamwatch.rpc import make_server
from seamwatch.site import Site
from seamwatch.v1 import api_pb2 as api
from seamwatch.v1.api_pb2_grpc import SeamwatchServicer, add_SeamwatchServicer_to_server
from seamwatch_storage.api.calls import MOST_STREAMS, Backing
from seamwatch_storage.api.history import HistoryCalls
from seamwatch_storage.api.live import LiveCalls
from seamwatch_storage.api.operating import OperatingCalls

__all__ = ["Backing", "start_api"]

MOST_CALLS = MOST_STREAMS + 50
"""Streams can never take all the threads, so probes and queries are still answered."""


class _Api(LiveCalls, HistoryCalls, OperatingCalls, SeamwatchServicer):
    pass


def start_api(site: Site, address: str, backing: Backing) -> grpc.Server:
    server = make_server(site, address, [site.api.read_token, site.api.operate_token], MOST_CALLS)
    add_SeamwatchServicer_to_server(_Api(site.api, backing), server)
    own_name = api.DESCRIPTOR.services_by_name["Seamwatch"].full_name
    reflection.enable_server_reflection([own_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    server.start()
    return server
