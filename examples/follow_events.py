"""Prints a site's events as they are stored, and goes on after any break with none missed or repeated.

Usage: follow_events.py HOST:PORT [AUTHORITY.pem], with the token, if there is one, in SEAMWATCH_TOKEN.
"""

import os
import sys
import time
from pathlib import Path

import grpc

from seamwatch.v1.api_pb2 import StreamEventsRequest
from seamwatch.v1.api_pb2_grpc import SeamwatchStub
from seamwatch.v1.events_pb2 import Event

address, *authority = sys.argv[1:]
keepalive = [("grpc.keepalive_time_ms", 10_000)]  # Or a pulled cable looks like a quiet belt.
if authority:
    channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(Path(authority[0]).read_bytes()), keepalive)
else:
    channel = grpc.insecure_channel(address, keepalive)
headers = [("authorization", f"Bearer {os.environ.get('SEAMWATCH_TOKEN')}")]

cursor = 0  # Keep this with whatever you do for each event, and a restart of your program misses nothing either.
while True:
    try:
        for stored in SeamwatchStub(channel).StreamEvents(StreamEventsRequest(after_cursor=cursor), metadata=headers):
            if stored.HasField("event"):
                event = stored.event
                print(stored.time.ToJsonString(), event.camera, event.kind, Event.State.Name(event.state), flush=True)
            cursor = stored.cursor
    except grpc.RpcError as error:
        if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            sys.exit(error.details())
    time.sleep(1)
