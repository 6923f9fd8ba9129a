"""Live cameras, and clients of the gateway, for the control room's tests."""

import shutil
from contextlib import closing, contextmanager

from asyncua import sync, ua
from picture_belts import FPS, Rig, during, riding
from pymodbus.client import ModbusTcpClient

from seamwatch.alarm_kinds import ALARM_KINDS
from seamwatch_cli.simulator.story import Ride, Story
from seamwatch_cli.video_writer import VideoWriter

QUALITY, HEARTBEAT, ADVICE, ACTIVE, NEEDS_ACTION, SHELVED, TEST, BELT, DRIVE = 0, 1, 3, 10, 12, 14, 16, 20, 22
DRIVE_INPUT, ACKNOWLEDGE_INPUT = 90, 91
JAM = Story(tuple(Ride(1.5 + 0.1 * n, 0.3 * (n - 1), 0.3, stuck_for=6) for n in range(3)), seconds=11, fps=15, seed=3)


def bit(kind):
    return 1 << list(ALARM_KINDS).index(kind)


def film_rig(rig, seconds, path):
    with closing(VideoWriter(path, rig.belt.view.size, FPS)) as writer:
        for time, picture, _ in rig.frames(seconds, riding(1.2)):
            writer.add(picture, time)
    return path


def dusty_clip(folder):
    """Clear for 5 s, then blind for 5."""
    rig = Rig(spoil=lambda time, picture: picture if time < 5 else 0.04 * picture + 150, size=(384, 216))
    return film_rig(rig, 10, folder / "dusty.mp4")


def stopping_clip(folder):
    """Runs for 4 s, then stands for 5."""
    return film_rig(Rig(pace=during((0, 4)), size=(384, 216)), 9, folder / "stopping.mp4")


class Plc:
    def __init__(self, port, source="127.0.0.1"):
        self.client = ModbusTcpClient("127.0.0.1", port=port, source_address=(source, 0), timeout=5, retries=0)

    def block(self, slot):
        return self.client.read_input_registers(100 * slot, count=100).registers

    def write(self, slot, register, value):
        """Return the exception code, or 0."""
        return self.client.write_register(100 * slot + register, value).exception_code


class Scada:
    def __init__(self, client):
        self.client = client

    def read(self, camera, tag):
        return self.client.get_node(f"ns=2;s={camera}/{tag}").read_data_value(raise_on_bad_status=False)

    def reading(self, camera, tag):
        data = self.read(camera, tag)
        return data.Value.Value, data.StatusCode.name

    def write(self, camera, tag, value, kind=ua.VariantType.UInt16):
        try:
            self.client.get_node(f"ns=2;s={camera}/{tag}").write_value(ua.DataValue(ua.Variant(value, kind)))
        except ua.UaStatusCodeError as refusal:
            return ua.StatusCode(refusal.code).name
        return "Good"


@contextmanager
def scada(port, user=None, password=None, certificates=None):
    client = sync.Client(f"opc.tcp://127.0.0.1:{port}", timeout=20)
    try:
        if user:
            client.set_user(user)
            client.set_password(password)
        if certificates:
            key = shutil.copy(certificates / "opcua.key", certificates / "client.pem")  # asyncua goes by the suffix.
            own = f"{certificates / 'opcua.der'},{key}"
            client.set_security_string(f"Basic256Sha256,SignAndEncrypt,{own},{certificates / 'opcua.der'}")
        client.connect()
        yield Scada(client)
    finally:
        client.disconnect()
