"""Longer clips and other encodings of a clip."""

from pathlib import Path

import av

ENCODINGS = {
    "b-frames": ("libx264", {"preset": "veryfast", "x264-params": "bframes=3:b-adapt=0:keyint=40"}),
    "open-gop": ("libx265", {"preset": "ultrafast", "x265-params": "open-gop=1:keyint=30:crf=22:log-level=none"}),
    "jpeg": ("mjpeg", {"qmin": "4", "qmax": "4"}),
}


def repeat(clip: Path, path: Path, laps: int) -> Path:
    """Copy a clip's packets several times over."""
    with av.open(str(path), "w") as writer, av.open(str(clip)) as reader:
        video = reader.streams.video[0]
        stream = writer.add_stream_from_template(video)
        length = round(sum(1 for packet in reader.demux(video) if packet.size) / video.guessed_rate / video.time_base)
        for lap in range(laps):
            reader.seek(0)
            for packet in filter(lambda packet: packet.size, reader.demux(video)):
                packet.pts, packet.dts = packet.pts + lap * length, packet.dts + lap * length
                packet.stream = stream
                writer.mux(packet)
    return path


def encode(clip: Path, path: Path, encoding: str) -> Path:
    codec, options = ENCODINGS[encoding]
    with av.open(str(path), "w") as writer, av.open(str(clip)) as reader:
        video = reader.streams.video[0]
        stream = writer.add_stream(codec, rate=25, options=options, width=video.width, height=video.height)
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for frame in reader.decode(video):
            frame.pict_type = 0  # Or the encoder would keep the clip's own frame types.
            writer.mux(stream.encode(frame))
        writer.mux(stream.encode(None))
    return path


def four_encodings(clip: Path) -> dict[str, Path]:
    return {"plain": clip} | {name: encode(clip, clip.with_name(f"{name}.mp4"), name) for name in ENCODINGS}


def lose_frames(clip: Path, path: Path, lost: set[int]) -> Path:
    """Copy a clip without the packets of these frames, which are numbered in display order."""
    with av.open(str(path), "w") as writer, av.open(str(clip)) as reader:
        video = reader.streams.video[0]
        stream = writer.add_stream_from_template(video)
        packets = [packet for packet in reader.demux(video) if packet.size]
        numbers = {pts: number for number, pts in enumerate(sorted(packet.pts for packet in packets))}
        for packet in packets:
            if numbers[packet.pts] not in lost:
                packet.stream = stream
                writer.mux(packet)
    return path
