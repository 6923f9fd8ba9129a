"""The manifests against a real kube-apiserver, and each service as its manifest would start it."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
import yaml
from helpers import SEAMWATCH

from devtools.cameras import PASSWORD
from devtools.cluster import CLIENTS, SERVICES
from devtools.kubernetes import api_server
from devtools.process import Process, wait_until
from devtools.programs import program
from seamwatch.client import Client
from seamwatch.site import load_site
from seamwatch.v1 import api_pb2 as api

HOSTS = {name: f"127.0.7.{number}" for number, name in enumerate(["prepare", *SERVICES, *CLIENTS], 1)}
"""A loopback address stands for each pod's own."""


@pytest.fixture(scope="module")
def deploy(tmp_path_factory):
    """With its secrets made as the manual says, and every optional component on."""
    folder = tmp_path_factory.mktemp("deploy") / "deploy"
    shutil.copytree(Path(__file__).parents[1] / "deploy", folder, ignore=shutil.ignore_patterns("secrets", ".env"))
    path = {"PATH": f"{SEAMWATCH.parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([folder / "make-secrets.sh", folder / "k8s/base/secrets", *HOSTS.values()], check=True, env=path)
    shutil.copytree(folder / "k8s/base/secrets", folder / "compose/secrets")
    (folder / "k8s/base/secrets/cameras.env").write_text(f"BELT1_PASSWORD={PASSWORD}\n")
    overlay = folder / "k8s/overlays/cpu/kustomization.yaml"
    overlay.write_text(overlay.read_text().replace("# - ", "- "))
    return folder


def built(overlay):
    return subprocess.run(
        [program("kubectl"), "kustomize", overlay], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def test_every_overlay_applies_with_warnings_as_errors(deploy, tmp_path):
    with api_server(tmp_path / "kubernetes") as server:
        for overlay in sorted((deploy / "k8s/overlays").iterdir()):
            applied = server.kubectl("apply", "--validate=strict", "-k", overlay)
            assert (applied.returncode, applied.stderr) == (0, "")
        workloads = json.loads(server.kubectl("get", "deploy,sts,job", "-n", "seamwatch", "-o", "json").stdout)["items"]
        containers = {w["metadata"]["name"]: w["spec"]["template"]["spec"]["containers"][0] for w in workloads}
        assert containers.keys() == {f"seamwatch-{name}" for name in [*HOSTS, "redis"]}
        assert all(
            {"cpu", "memory"} <= c["resources"][k].keys() for c in containers.values() for k in ("requests", "limits")
        )
        assert containers["seamwatch-detector"]["resources"]["limits"]["nvidia.com/gpu"] == "1"
        lax = built(deploy / "k8s/overlays/cpu").replace("runAsNonRoot: true", "runAsNonRoot: false")
        assert "violate PodSecurity" in server.kubectl("apply", "-f", "-", stdin=lax).stderr


@pytest.mark.parametrize("files", [["compose.yaml"], ["compose.yaml", "gpu.yaml"]])
def test_the_compose_file_is_valid(deploy, files):
    command = [program("docker-compose"), *(f"--file={name}" for name in files), "config", "--format=json"]
    done = subprocess.run(
        command, cwd=deploy / "compose", env={"SEAMWATCH_USER": "1:1"}, capture_output=True, check=True
    )
    services = json.loads(done.stdout)["services"].values()
    assert sorted(s["command"][1] for s in services if s["image"].startswith("seamwatch")) == sorted(
        [*SERVICES, *CLIENTS]
    )
    assert {port["host_ip"] for service in services for port in service.get("ports", [])} == {"127.0.0.1"}
    assert load_site(deploy / "compose/site/site.yaml").api.address == "seamwatch-storage:7400"


class Pod(Process):
    """Runs a manifest's container as a kubelet would, but for its addresses and the folder that its files are in."""

    def __init__(self, spec, files, folder, addresses):
        [self.container] = spec["containers"]
        self.host = HOSTS[folder.name]
        swaps = {
            **addresses,
            "0.0.0.0": self.host,
            "/etc/seamwatch": f"{folder}/etc/seamwatch",
            "/var/lib": f"{folder}/var/lib",
        }

        def here(text):
            return re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], text)

        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        for mount in self.container["volumeMounts"]:
            (place := folder / mount["mountPath"][1:]).mkdir(parents=True)
            volume = volumes.get(mount["name"], {})
            source = volume.get("configMap") or volume.get("secret") or {}
            content = files[source.get("name") or source["secretName"]] if source else {}
            for name in [item["key"] for item in source.get("items", [])] or content:
                (place / name).write_bytes(
                    here(content[name].decode()).encode() if name == "site.yaml" else content[name]
                )
        variables = {}
        for source in self.container.get("envFrom", []):
            variables |= files[source["secretRef"]["name"]]
        for variable in self.container.get("env", []):
            secret = variable.get("valueFrom", {}).get("secretKeyRef")
            variables[variable["name"]] = files[secret["name"]][secret["key"]] if secret else here(variable["value"])
        self.variables = variables
        super().__init__([SEAMWATCH, *map(here, self.container["args"])], folder / "log", env=variables)

    def get(self, path, port):
        [number] = [each["containerPort"] for each in self.container["ports"] if each["name"] == port]
        with suppress(OSError), urllib.request.urlopen(f"http://{self.host}:{number}{path}", timeout=5) as reply:
            return reply.read().decode() or "ok"

    def answers_its_probes(self):
        assert self.is_running, self.log.read_text()
        return all(
            self.get(**self.container[f"{kind}Probe"]["httpGet"]) for kind in ("startup", "liveness", "readiness")
        )


def test_each_service_starts_from_its_manifest(deploy, tmp_path, servers, rtsp, stuck_clip, monkeypatch):
    objects, cluster = (
        list(yaml.safe_load_all(built(deploy / "k8s/overlays/cpu"))),
        servers.new_cluster(f"k8s-{time.time_ns()}"),
    )
    files = {"seamwatch-db-app": {"uri": cluster["database"]}}
    for each in (each for each in objects if each["kind"] in ("Secret", "ConfigMap")):
        decode = base64.b64decode if each["kind"] == "Secret" else str.encode
        files[each["metadata"]["name"]] = {name: decode(value) for name, value in each["data"].items()}
    addresses = {
        "seamwatch-kafka-bootstrap:9092": cluster["kafka"]["servers"][0],
        "redis://seamwatch-redis:6379": cluster["redis"],
        "camera.example": f"127.0.0.1:{rtsp.port}",
        **{f"seamwatch-{name}": HOSTS[name] for name in ("storage", "tracker")},
    }
    specs = {o["metadata"]["name"]: o["spec"]["template"]["spec"] for o in objects if "template" in o.get("spec", {})}
    pods = {name: Pod(specs[f"seamwatch-{name}"], files, tmp_path / name, addresses) for name in HOSTS}
    assert pods.pop("prepare").start().wait() == 0
    with ExitStack() as running:
        for process in [rtsp.camera(stuck_clip, "stream1"), *pods.values()]:
            running.enter_context(process)
        wait_until(lambda: all(pod.answers_its_probes() for pod in pods.values()), 90)
        monkeypatch.setattr(os, "environ", {name: value.decode() for name, value in pods["console"].variables.items()})
        client = running.enter_context(closing(Client(load_site(tmp_path / "console/etc/seamwatch/site/site.yaml"))))
        monkeypatch.undo()
        [alarm] = wait_until(lambda: client.api.ListActiveAlarms(api.CamerasRequest(), metadata=client.to_read).alarms)
        assert alarm.kind == "retention"
        wait_until((tmp_path / f"storage/var/lib/seamwatch/evidence/{alarm.id}.jpg").exists)
        served = "".join(pod.get("/metrics", "metrics") for pod in pods.values())
        watched = json.dumps([o for o in objects if o["kind"] == "PrometheusRule"]) + str(files["seamwatch-dashboard"])
        assert [name for name in re.findall(r"\bseamwatch_\w+", watched) if name not in served] == []
