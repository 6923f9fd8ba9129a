"""Structured logs: one line of JSON a message, on standard error."""

import json
import logging

from seamwatch.errors import hide_logins
from seamwatch.times import SECOND, rfc3339

log = logging.getLogger("seamwatch")


class _JsonLines(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": rfc3339(round(record.created * SECOND)),
            "level": record.levelname.lower(),
            "service": self._service,
            "camera": getattr(record, "camera", None),
            "message": hide_logins(record.getMessage()),
            "traceback": record.exc_info and hide_logins(self.formatException(record.exc_info)),
        }
        return json.dumps({key: value for key, value in line.items() if value}, ensure_ascii=False)


def log_as_json(service: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines(service))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
