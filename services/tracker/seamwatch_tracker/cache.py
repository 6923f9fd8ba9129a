"""Frequent checkpoints in Redis. They only shorten a takeover, so any error is a miss."""

import time

import redis
from google.protobuf.message import DecodeError
from redis.backoff import NoBackoff
from redis.retry import Retry

from seamwatch.cluster.logs import log
from seamwatch.errors import SeamwatchError
from seamwatch.v1.checkpoints_pb2 import Checkpoint

TIMEOUT_SECONDS = 0.1
"""A frozen Redis must not hold up tracking."""
REST_SECONDS = 10
LIFETIME_SECONDS = 24 * 3600


class CheckpointCache:
    def __init__(self, url: str) -> None:
        timeouts = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
        try:
            self._redis = redis.Redis.from_url(url, retry=Retry(NoBackoff(), 0), **timeouts)
        except ValueError:
            raise SeamwatchError("`redis` should be a URL such as redis://127.0.0.1:6379") from None
        self._rest_until = 0.0

    def ping(self) -> None:
        try:
            self._redis.ping()
        except redis.RedisError as error:
            raise SeamwatchError(str(error)) from None

    def get(self, key: str) -> Checkpoint | None:
        try:
            saved = self._redis.get(key) if time.monotonic() > self._rest_until else None
            return Checkpoint.FromString(saved) if isinstance(saved, bytes) else None
        except (redis.RedisError, DecodeError) as error:
            self._rest(error)
            return None

    def put(self, key: str, checkpoint: Checkpoint) -> None:
        try:
            if time.monotonic() > self._rest_until:
                self._redis.set(key, checkpoint.SerializeToString(), ex=LIFETIME_SECONDS)
        except redis.RedisError as error:
            self._rest(error)

    def _rest(self, error: Exception) -> None:
        self._rest_until = time.monotonic() + REST_SECONDS
        log.warning("Redis: %s; using Kafka's checkpoints alone", error)
