"""What every Seamwatch service shares: the site file, messages and geometry."""

import os

from seamwatch.limits import MAX_PIXELS

__version__ = "0.1.0"

# gRPC's own lines would break up the JSON logs, and repeat what its errors say.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
# OpenCV reads this once, when it is imported. It then refuses a huge picture before it allocates one.
os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MAX_PIXELS))
