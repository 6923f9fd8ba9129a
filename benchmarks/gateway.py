"""How soon Modbus and OPC UA show bad values when a camera, a service or Kafka freezes."""

import signal
import tempfile
import time
from pathlib import Path

from asyncua import sync
from pymodbus.client import ModbusTcpClient

from benchmarks.common import BELT_RULES
from devtools.cameras import PASSWORD, RtspServer
from devtools.cluster import SERVICES, Cluster
from devtools.process import free_port, is_listening, wait_until
from devtools.servers import running_servers
from seamwatch_cli.commands.demo import write_demo_site


def main() -> None:
    modbus, opcua = free_port(), free_port()
    gateway = {"modbus": {"listen": f"127.0.0.1:{modbus}"}, "opcua": {"listen": f"127.0.0.1:{opcua}"}}
    with tempfile.TemporaryDirectory() as name, running_servers() as servers, RtspServer(Path(name)) as rtsp:
        clip = write_demo_site(Path(name)).with_name("demo-belt.mp4")
        cameras = [{"id": "belt", "source": rtsp.url("belt", PASSWORD), "slot": 1, "rules": BELT_RULES}]
        with rtsp.camera(clip, "belt") as camera, Cluster(servers, Path(name), cameras, gateway=gateway) as cluster:
            cluster.start().add("gateway")
            wait_until(lambda: is_listening(opcua))
            with ModbusTcpClient("127.0.0.1", port=modbus) as plc, sync.Client(f"opc.tcp://127.0.0.1:{opcua}") as scada:
                node = scada.get_node("ns=2;s=belt/Forward")

                def are_good() -> list[bool]:
                    code = node.read_data_value(raise_on_bad_status=False).StatusCode
                    return [plc.read_input_registers(100).registers == [1], code.is_good()]

                parts = {"camera": camera, "Kafka": servers.kafka} | {s: cluster.running(s)[0] for s in SERVICES}
                for title, process in parts.items():
                    wait_until(lambda: all(are_good()) and not time.sleep(1.5) and all(are_good()))
                    process.send(signal.SIGSTOP)
                    began = time.monotonic()
                    wait_until(lambda: not any(are_good()))
                    print(f"{title}: both bad after {time.monotonic() - began:.2f} s", flush=True)
                    process.send(signal.SIGCONT)


if __name__ == "__main__":
    main()
