"""Live cameras: a real RTSP server with clips that are played into it over and over, and an HTTP camera."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

import av
import yaml

from devtools.process import Process, free_port
from devtools.programs import program
from seamwatch_cli.simulator.camera import play

USER, PASSWORD = "viewer", "c0al!seam#7"


class RtspServer(Process):
    """Anyone may publish; reading needs `USER` and `PASSWORD`."""

    def __init__(self, folder: Path) -> None:
        port, self._folder = free_port(), folder
        settings = {
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "rtspAddress": f"127.0.0.1:{port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": USER, "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(yaml.safe_dump(settings))
        super().__init__([program("mediamtx"), folder / "mediamtx.yml"], folder / "mediamtx.log", port)

    def url(self, path: str, password: str = "${CAMERA_PASSWORD}") -> str:
        return f"rtsp://{USER}:{password}@127.0.0.1:{self.port}/{path}"

    def camera(self, clip: Path, path: str) -> Process:
        command = [sys.executable, "-m", "devtools.cameras", clip, f"rtsp://127.0.0.1:{self.port}/{path}"]
        return Process(command, self._folder / f"camera-{path}.log", cwd=Path(__file__).parents[1])

    def times_published(self, path: str) -> int:
        return self.log.read_text().count(f"is publishing to path '{path}'")


@contextlib.contextmanager
def http_camera(
    parts: list[bytes], fps: float, content_type: str = "multipart/x-mixed-replace; boundary=frame"
) -> Iterator[str]:
    """Give the URL of a camera that sends the parts, steadily and over and over."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            began = time.monotonic()
            with contextlib.suppress(OSError):
                for number, part in enumerate(cycle(parts)):
                    time.sleep(max(0, began + number / fps - time.monotonic()))
                    self.wfile.write(part)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            server.shutdown()


if __name__ == "__main__":
    while True:  # A camera goes on when its server comes back.
        with (
            contextlib.suppress(av.FFmpegError),
            av.open(sys.argv[2], "w", "rtsp", {"rtsp_transport": "tcp"}) as output,
        ):
            play(Path(sys.argv[1]), output)
        time.sleep(0.3)
