"""`seamwatch test-alarm`."""

import getpass
from contextlib import closing

import grpc

from seamwatch.client import Client
from seamwatch.errors import SeamwatchError
from seamwatch.site import Site
from seamwatch.v1.api_pb2 import AlarmAction
from seamwatch_cli.terminal import say

PATIENCE_SECONDS = 10


def raise_test_alarm(site: Site, camera: str, kind: str, seconds: int, who: str | None) -> None:
    """`kind` may name one class, as `presence.bolt` does."""
    whole, _, label = kind.partition(".")
    asked = AlarmAction(camera=camera, kind=whole, label=label, seconds=seconds, who=who or getpass.getuser())
    with closing(Client(site)) as client:
        try:
            client.api.RaiseTestAlarm(asked, PATIENCE_SECONDS, client.to_operate)
        except grpc.RpcError as error:
            hint = ". Is `seamwatch run` or storage running?" if error.code() == grpc.StatusCode.UNAVAILABLE else ""
            raise SeamwatchError(f"the API: {error.details()}{hint}") from None
    say(f"{camera} shows a {kind} alarm, marked as a test, for {seconds} s.")
