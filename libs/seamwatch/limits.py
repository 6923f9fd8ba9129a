"""The limits on input that docs/limits.md states."""

from seamwatch.errors import SeamwatchError

MAX_PIXELS = 8192 * 4320
MAX_BOXES = 500
MAX_PACKET_BYTES = 16 * 2**20
MAX_SITE_FILE_BYTES = 2**20
MAX_SEQUENCE_FRAMES = 10_000_000

TOO_MANY_PIXELS = f"is over the limit of {MAX_PIXELS / 1e6:.0f} megapixels (8192x4320) a picture"


def check_picture_size(width: int, height: int, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise SeamwatchError(f"{name}, at {width}x{height}, {TOO_MANY_PIXELS}")
