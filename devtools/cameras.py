"""Live cameras: a real RTSP server, and clips that are played into it over and over."""

import contextlib
import itertools
import sys
import time
from pathlib import Path

import av
import yaml

from devtools.process import Process, free_port
from devtools.programs import program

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


def play(clip: str, url: str) -> None:
    with av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as output, av.open(clip) as source:
        video = source.streams.video[0]
        stream, base = output.add_stream_from_template(video), video.time_base
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux(video) if p.size]
        length = round(len(packets) / video.average_rate / base)
        began = time.monotonic()
        for lap in itertools.count():
            for data, pts, dts, keyframe in packets:
                packet = av.Packet(data)
                packet.pts, packet.dts = (stamp - packets[0][2] + lap * length for stamp in (pts, dts))
                packet.stream, packet.time_base, packet.is_keyframe = stream, base, keyframe
                time.sleep(max(0, began + packet.dts * base - time.monotonic()))
                output.mux(packet)


if __name__ == "__main__":
    while True:  # A camera goes on when its server comes back.
        with contextlib.suppress(av.FFmpegError):
            play(*sys.argv[1:])
        time.sleep(0.3)
