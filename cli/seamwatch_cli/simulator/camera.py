"""A clip as a live camera on loopback: MPEG-TS over HTTP, round and round in real time."""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
from av.container import OutputContainer


def play(clip: Path, output: OutputContainer) -> None:
    with av.open(f"file:{clip.resolve()}") as source:
        video = source.streams.video[0]
        stream, base, rate = output.add_stream_from_template(video), video.time_base, video.average_rate
        packets = [(bytes(p), p.pts or 0, p.dts or 0, p.is_keyframe) for p in source.demux(video) if p.size]
    assert base and rate
    length, began = round(len(packets) / rate / base), time.monotonic()
    for lap in itertools.count():
        for data, pts, dts, keyframe in packets:
            packet, shift = av.Packet(data), lap * length - packets[0][2]
            packet.pts, packet.dts = pts + shift, dts + shift
            packet.stream, packet.time_base, packet.is_keyframe = stream, base, keyframe
            time.sleep(max(0, began + (dts + shift) * base - time.monotonic()))
            output.mux(packet)


@contextmanager
def looping_camera(clip: Path) -> Iterator[str]:
    """Give the camera's URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            with (
                suppress(OSError, av.FFmpegError),
                av.open(self.wfile, "w", "mpegts", {"flush_packets": "1"}) as output,
            ):
                play(clip, output)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
