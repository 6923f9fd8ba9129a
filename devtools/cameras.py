"""Live cameras: a real RTSP server, and clips that are played into it over and over."""

import contextlib
import sys
import time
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


if __name__ == "__main__":
    while True:  # A camera goes on when its server comes back.
        with (
            contextlib.suppress(av.FFmpegError),
            av.open(sys.argv[2], "w", "rtsp", {"rtsp_transport": "tcp"}) as output,
        ):
            play(Path(sys.argv[1]), output)
        time.sleep(0.3)
