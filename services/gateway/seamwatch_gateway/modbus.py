"""The Modbus TCP server. Holding and input registers hold the same values, which are worked out when they are read."""

import asyncio
import ipaddress
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.pdu import ExceptionResponse, ModbusPDU
from pymodbus.server import ModbusTcpServer
from pymodbus.server.requesthandler import ServerRequestHandler
from pymodbus.simulator import DataType, SimData, SimDevice

from seamwatch.control_settings import LAST_SLOT, ModbusSettings
from seamwatch.errors import PortTakenError, SeamwatchError
from seamwatch.server_settings import host_and_port, is_loopback
from seamwatch.site import Camera, Site
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_gateway.feed import Feed
from seamwatch_gateway.tags import BLOCK, TAGS, UNKNOWN, class_tags, tags_of, wrapped

READS, WRITES = (3, 4), (6, 16)
ANY_UNIT = 0
_CLIENT: ContextVar[str] = ContextVar("client")


@asynccontextmanager
async def serving_modbus(settings: ModbusSettings, current: Callable[[], Site], feed: Feed) -> AsyncIterator[None]:
    require_safe(current(), settings)
    memory = SimData(0, count=BLOCK * (LAST_SLOT + 1), values=0, datatype=DataType.REGISTERS)
    device = SimDevice(ANY_UNIT, [memory], action=_Registers(settings, current, feed).access)
    server = _Server(device, address=host_and_port(settings.listen))
    server.settings = settings
    try:
        await server.serve_forever(background=True)
    except RuntimeError:
        raise PortTakenError(settings.listen) from None
    try:
        yield
    finally:
        await server.shutdown()  # type: ignore[no-untyped-call]


def require_safe(site: Site, settings: ModbusSettings) -> None:
    if not is_loopback(settings.listen) and not settings.readers + settings.writers:
        raise SeamwatchError(f"Modbus has no login, so on {settings.listen} it needs its `readers` or `writers` listed")
    if not any(camera.slot for camera in site.cameras):
        raise SeamwatchError("Modbus needs a `slot` on each camera that it is to show")


def block_of(camera: Camera, status: CameraStatus) -> list[int]:
    """Every slot has every tag, so a PLC's program does not depend on a camera's rules."""
    registers = [0] * BLOCK
    for tag in (*TAGS, *class_tags(camera.rules.presence_labels)):
        if tag.register is None or tag.input:
            continue
        value: Any = wrapped(tag, tag.read(status))
        if tag.bit is not None:
            registers[tag.register] |= value << tag.bit
        elif tag.type == "UInt32":
            registers[tag.register : tag.register + 2] = divmod(value, 2**16)
        elif tag.type == "Float":
            registers[tag.register] = UNKNOWN if value is None else min(round(value * tag.scale), UNKNOWN - 1)
        else:
            registers[tag.register] = value
    return registers


class _Registers:
    def __init__(self, settings: ModbusSettings, current: Callable[[], Site], feed: Feed) -> None:
        self._settings, self._current, self._feed = settings, current, feed

    async def access(
        self, function: int, _: int, address: int, count: int, registers: list[int], values: list[Any] | None
    ) -> ExcCodes | None:
        cameras = {camera.slot: camera for camera in self._current().cameras}
        if values:
            return await self._write(cameras.get(address // BLOCK), address % BLOCK, values)
        for slot in range(address // BLOCK, (address + count - 1) // BLOCK + 1) if function in READS else ():
            camera = cameras.get(slot)
            block = block_of(camera, self._feed.status(camera.id)) if camera else [0] * BLOCK
            if slot == 0:
                block[:2] = int(self._feed.is_linked), int(time.monotonic()) % 2**16
            registers[slot * BLOCK : (slot + 1) * BLOCK] = block
        return None

    async def _write(self, camera: Camera | None, first: int, values: list[int]) -> ExcCodes | None:
        if not _is_among(_CLIENT.get(), self._settings.writers):
            return ExcCodes.ILLEGAL_FUNCTION
        inputs = {tag.register: tag for tag in tags_of(camera) if tag.input} if camera else {}
        if camera is None or not inputs.keys() >= set(range(first, first + len(values))):
            return ExcCodes.ILLEGAL_ADDRESS
        try:
            for register, value in enumerate(values, first):
                await asyncio.to_thread(self._feed.write, camera.id, inputs[register], value, f"Modbus {_CLIENT.get()}")
        except ValueError:
            return ExcCodes.ILLEGAL_VALUE
        except SeamwatchError:
            return ExcCodes.DEVICE_FAILURE
        return None


class _Server(ModbusTcpServer):
    settings: ModbusSettings

    def callback_new_connection(self) -> ServerRequestHandler:
        return _Connection(self, None, None, None)  # type: ignore[no-untyped-call]


class _Connection(ServerRequestHandler):
    """pymodbus tells an action nothing of the client, so the connection does."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._client, settings = transport.get_extra_info("peername")[0], self.server.settings
        is_open = is_loopback(settings.listen) and not settings.readers
        if not is_open and not _is_among(self._client, settings.readers + settings.writers):
            transport.abort()

    async def handle_request(self, pdu: ModbusPDU, addr: tuple[Any, ...] | None = None) -> None:
        if pdu.function_code in READS + WRITES:
            _CLIENT.set(self._client)
            return await super().handle_request(pdu, addr)
        refusal = ExceptionResponse(pdu.function_code, ExcCodes.ILLEGAL_FUNCTION, pdu.dev_id, pdu.transaction_id)
        self.server_send(refusal, addr)  # type: ignore[no-untyped-call]


def _is_among(client: str, networks: tuple[Any, ...]) -> bool:
    return any(ipaddress.ip_address(client) in network for network in networks)
