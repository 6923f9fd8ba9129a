"""A real kube-apiserver on loopback, with no controllers and no kubelet. It validates and admits what is applied."""

import json
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from devtools.process import Process, free_port, wait_until
from devtools.programs import program
from seamwatch_cli.commands.certificates import write_certificates

OPERATORS_KINDS = [
    ("keda.sh", "v1alpha1", "ScaledObject"),
    ("kafka.strimzi.io", "v1", "Kafka"),
    ("kafka.strimzi.io", "v1", "KafkaNodePool"),
    ("postgresql.cnpg.io", "v1", "Cluster"),
    ("monitoring.coreos.com", "v1", "PodMonitor"),
    ("monitoring.coreos.com", "v1", "PrometheusRule"),
]
"""These are declared with no schema, so their fields go unchecked."""


class ApiServer:
    def __init__(self, folder: Path, port: int, token: str) -> None:
        self._options = [f"--server=https://127.0.0.1:{port}", f"--token={token}", f"--cache-dir={folder}"]
        self._options += [f"--certificate-authority={folder / 'authority.pem'}", "--kubeconfig=/dev/null"]

    def kubectl(self, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [program("kubectl"), *self._options, "--warnings-as-errors", *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)


@contextmanager
def api_server(folder: Path) -> Iterator[ApiServer]:
    folder.mkdir()
    write_certificates([], folder)
    port, token, store = free_port(), secrets.token_hex(), free_port()
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    etcd = [program("etcd"), "--data-dir", folder / "etcd", "--unsafe-no-fsync"]
    etcd += [f"--{kind}-client-urls=http://127.0.0.1:{store}" for kind in ("listen", "advertise")]
    etcd += [f"--listen-peer-urls=http://127.0.0.1:{free_port()}"]
    settings = {
        "etcd-servers": f"http://127.0.0.1:{store}",
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "tls-cert-file": folder / "server.pem",
        "tls-private-key-file": folder / "server.key",
        "token-auth-file": folder / "tokens.csv",
        "service-account-issuer": "seamwatch",
        "service-account-key-file": folder / "opcua.key",
        "service-account-signing-key-file": folder / "opcua.key",
        "service-cluster-ip-range": "10.96.0.0/24",
    }
    command = [program("kube-apiserver"), *(f"--{name}={value}" for name, value in settings.items())]
    with Process(etcd, folder / "etcd.log", store), Process(command, folder / "kube-apiserver.log", port):
        server = ApiServer(folder, port, token)
        wait_until(lambda: server.kubectl("get", "--raw", "/readyz").returncode == 0)
        kinds = json.dumps(
            {"apiVersion": "v1", "kind": "List", "items": [_declared(*kind) for kind in OPERATORS_KINDS]}
        )
        server.kubectl("create", "-f", "-", stdin=kinds).check_returncode()
        wait_until(lambda: server.kubectl("wait", "--for=condition=Established", "crd", "--all").returncode == 0)
        yield server


def _declared(group: str, version: str, kind: str) -> dict[str, object]:
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }
