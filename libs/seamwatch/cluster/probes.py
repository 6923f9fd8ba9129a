"""The HTTP port for Prometheus and for Kubernetes' probes."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import prometheus_client

from seamwatch.cluster import metrics
from seamwatch.errors import PortTakenError
from seamwatch.server_settings import host_and_port


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_GET(self) -> None:
        """A server that is away fails neither probe once the service has started: a restart would not bring it back."""
        probe = {"/livez": metrics.is_alive, "/readyz": metrics.READY.is_set}.get(self.path)
        body = b"" if probe else prometheus_client.generate_latest()
        self.send_response(503 if probe and not probe() else 200)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def serve_probes(address: str) -> None:
    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if address.startswith("[") else socket.AF_INET

    try:
        server = Server(host_and_port(address), _Handler)
    except OSError:
        raise PortTakenError(address) from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
