"""The OPC UA server: a node for each tag, with a status code and the frame's capture time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any

from asyncua import Node, Server, ua
from asyncua.crypto.permission_rules import User, UserRole

from seamwatch.alarm_kinds import TEST
from seamwatch.control_settings import OPC_APPLICATION, OpcUaSettings
from seamwatch.errors import PortTakenError, SeamwatchError
from seamwatch.site import Camera, Site
from seamwatch.times import from_us
from seamwatch.v1.status_pb2 import CameraStatus
from seamwatch_gateway.feed import Feed
from seamwatch_gateway.opcua_access import Users
from seamwatch_gateway.tags import AGE, Tag, Value, node_name, tags_of, wrapped

NAMESPACE, INDEX = "urn:seamwatch:tags", 2
TICK_SECONDS = 0.2
NEW_A_TICK = 4
"""Making a camera's nodes is slow, and the others' values must not wait for hundreds."""
Code = ua.StatusCodes
CODES = {
    CameraStatus.QUALITY_GOOD: Code.Good,
    CameraStatus.QUALITY_STALE: Code.BadTimeout,
    CameraStatus.QUALITY_OFFLINE: Code.BadNotConnected,
    CameraStatus.QUALITY_FAULT: Code.BadDeviceFailure,
    CameraStatus.QUALITY_ENDED: Code.BadOutOfService,
    CameraStatus.QUALITY_BLIND: Code.BadSensorFailure,
}
EMPTY: dict[str, Value] = {"Boolean": False, "UInt16": 0, "UInt32": 0, "Float": 0.0, "String": ""}


def code_of(tag: Tag, value: Value, status: CameraStatus) -> int:
    """A bad code carries no value, so what a client must still see is only uncertain."""
    code = CODES.get(status.quality, Code.BadNoCommunication)
    about_health = tag.alarm in (TEST, "camera_offline", "camera_blind")
    explained = status.quality in (CameraStatus.QUALITY_OFFLINE, CameraStatus.QUALITY_BLIND)
    if value is None:
        return Code.BadNoData if code == Code.Good else code
    tells_quality = tag.name in ("Quality", "Fault", AGE.name) or tag.name.startswith("Rules.")
    if code == Code.Good or tells_quality or (about_health and explained):
        return Code.Good
    if tag.name == "Advice":
        return Code.UncertainSubNormal
    return Code.UncertainLastUsableValue if tag.alarm and value is True else code


@asynccontextmanager
async def serving_opcua(settings: OpcUaSettings, current: Callable[[], Site], feed: Feed) -> AsyncIterator["Nodes"]:
    users = Users(current(), settings)
    server = Server(user_manager=users)
    await server.init()
    server.allow_remote_admin(False)
    server.set_server_name("Seamwatch")
    server.set_endpoint(f"opc.tcp://{settings.listen}")
    await server.set_application_uri(OPC_APPLICATION)
    await server.register_namespace(NAMESPACE)
    await users.secure(server)
    nodes = Nodes(server, await server.nodes.objects.add_folder(_id("Cameras"), _name("Cameras")), users, feed)
    await nodes.refresh(current(), most_new=len(current().cameras))
    try:
        await server.start()
    except OSError:
        raise PortTakenError(settings.listen) from None
    try:
        yield nodes
    finally:
        await server.stop()


class Nodes:
    def __init__(self, server: Server, folder: Node, users: Users, feed: Feed) -> None:
        self._server, self._folder, self._users, self._feed = server, folder, users, feed
        self._cameras: dict[str, tuple[Camera, list[Tag]]] = {}
        self._inputs: dict[ua.NodeId, tuple[str, Tag]] = {}
        self._shown: dict[str, CameraStatus] = {}
        self._written: dict[str, tuple[Value, int]] = {}
        # asyncua has no rights by user, and no way to refuse a write with a status of one's own.
        attributes = server.iserver.attribute_service
        self._plain_write, attributes.write = attributes.write, self._write

    async def refresh(self, site: Site, most_new: int = NEW_A_TICK) -> None:
        wanted = site.by_id
        for camera, tags in list(self._cameras.values()):
            if wanted.get(camera.id) is not camera and (camera.id not in wanted or tags_of(wanted[camera.id]) != tags):
                await self._remove(camera, tags)
        postponed = {camera.id for camera in [c for c in site.cameras if c.id not in self._cameras][most_new:]}
        for camera in (camera for camera in site.cameras if camera.id not in postponed):
            tags = self._cameras[camera.id][1] if camera.id in self._cameras else await self._add(camera)
            self._cameras[camera.id] = camera, tags
            if (status := self._feed.status(camera.id)) != (shown := self._shown.get(camera.id)):
                await self._show(camera, [AGE] if shown and _is_only_older(status, shown) else tags, status)

    async def _add(self, camera: Camera) -> list[Tag]:
        parent = await self._folder.add_object(_id(f"{camera.id}/"), _name(camera.id))
        for tag in (tags := tags_of(camera)):
            variant = ua.Variant(EMPTY[tag.type], ua.VariantType[tag.type])
            node = await parent.add_variable(_id(node_name(camera, tag)), _name(tag.name), variant)
            if tag.input:
                await node.set_writable()
                self._inputs[node.nodeid] = camera.id, tag
        return tags

    async def _remove(self, camera: Camera, tags: list[Tag]) -> None:
        await self._server.delete_nodes([self._server.get_node(_id(f"{camera.id}/"))], recursive=True)
        del self._cameras[camera.id], self._shown[camera.id]
        for name in (node_name(camera, tag) for tag in tags):
            self._inputs.pop(_id(name), None)
            self._written.pop(name, None)

    async def _show(self, camera: Camera, tags: list[Tag], status: CameraStatus) -> None:
        self._shown[camera.id], now = status, datetime.now(UTC)
        captured = from_us(status.frame_time_us) if status.quality == CameraStatus.QUALITY_GOOD else now
        shown = (each for whole in status.annunciations for each in (whole, *whole.classes))
        raised = {(each.kind, each.label): from_us(each.latest.time_us) for each in shown if each.open}
        for tag in (tag for tag in tags if not tag.input):
            name, value = node_name(camera, tag), wrapped(tag, tag.read(status))
            if self._written.get(name) != (reading := (value, code_of(tag, value, status))):
                self._written[name] = reading
                variant = ua.Variant(EMPTY[tag.type] if value is None else value, ua.VariantType[tag.type])
                marks_raising = tag.name.endswith((".Active", ".Sequence"))
                source = raised.get((tag.alarm or "", tag.label), captured) if marks_raising else captured
                data = ua.DataValue(variant, ua.StatusCode(reading[1]), SourceTimestamp=source, ServerTimestamp=now)
                await self._server.write_attribute_value(_id(name), data)

    async def _write(self, params: ua.WriteParameters, user: User) -> list[ua.StatusCode]:
        if user.role == UserRole.Admin:  # The server itself.
            return await self._plain_write(params, user)
        return [ua.StatusCode(await self._take_input(write, user)) for write in params.NodesToWrite]

    async def _take_input(self, write: ua.WriteValue, user: User) -> int:
        if write.NodeId not in self._inputs or write.AttributeId != ua.AttributeIds.Value:
            return Code.BadNotWritable
        if not self._users.may_write(user):
            return Code.BadUserAccessDenied
        camera, tag = self._inputs[write.NodeId]
        value: Any = write.Value.Value and write.Value.Value.Value
        if type(value) is not int:
            return Code.BadTypeMismatch
        if not 0 <= value < 2**16:
            return Code.BadOutOfRange
        trusted = write.Value.StatusCode is None or write.Value.StatusCode.is_good()
        try:
            await asyncio.to_thread(self._feed.write, camera, tag, value * trusted, f"OPC UA {user.name}")
        except ValueError:
            return Code.BadOutOfRange
        except SeamwatchError:
            return Code.BadCommunicationError
        await self._server.write_attribute_value(write.NodeId, ua.DataValue(ua.Variant(value, ua.VariantType.UInt16)))
        return Code.Good


def _is_only_older(status: CameraStatus, shown: CameraStatus) -> bool:
    aged = CameraStatus.FromString(shown.SerializeToString())
    aged.age_seconds = status.age_seconds
    return aged == status


def _id(name: str) -> ua.NodeId:
    return ua.NodeId(name, INDEX)


def _name(name: str) -> ua.QualifiedName:
    return ua.QualifiedName(name, INDEX)
