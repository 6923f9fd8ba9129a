"""The site file's sections on the control room: evidence, the console, the gateway and shifts."""

import re
from datetime import time
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import tzlocal
from pydantic import AfterValidator, BeforeValidator, Field, IPvAnyNetwork, PositiveFloat

from seamwatch.server_settings import Address
from seamwatch.settings import Section, one_or_many

LAST_SLOT = 654
OPC_APPLICATION = "urn:seamwatch:gateway"
"""An OPC UA client checks that the server's certificate names it."""


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("should be a time zone's name, such as Asia/Shanghai") from None


def _time_of_day(written: Any) -> Any:
    parts = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(:00)?", str(written))
    if not parts:
        raise ValueError("should be a time of day, such as 06:00")
    return time(int(parts[1]), int(parts[2]))


TimeZone = Annotated[str, AfterValidator(_time_zone)]
TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
Networks = Annotated[tuple[IPvAnyNetwork, ...], BeforeValidator(one_or_many)]


class Calendar(Section):
    time_zone: TimeZone | None = None
    """By default, the computer's."""
    shifts: tuple[TimeOfDay, ...] = Field((time(0), time(8), time(16)), min_length=1)
    """When each begins."""

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or tzlocal.get_localzone_name() or "UTC")


class EvidenceSettings(Section):
    enabled: bool = True
    folder: str | None = None
    before_seconds: float = Field(10, ge=0, le=60)
    after_seconds: float = Field(5, ge=0, le=60)
    days: PositiveFloat = 365
    gigabytes: PositiveFloat = 10


class ConsoleSettings(Section):
    listen: Address = "127.0.0.1:7480"


class OpcUser(Section):
    name: str = Field(min_length=1, max_length=80)
    password: str = Field(min_length=1, repr=False)
    operate: bool = False


class OpcUaSettings(Section):
    listen: Address = "127.0.0.1:4840"
    certificate: str | None = None
    key: str | None = None
    users: tuple[OpcUser, ...] = ()


class ModbusSettings(Section):
    listen: Address
    readers: Networks = ()
    writers: Networks = ()
    """They may read too."""


class GatewaySettings(Section):
    opcua: OpcUaSettings | None = None
    modbus: ModbusSettings | None = None
