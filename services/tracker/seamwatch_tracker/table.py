"""A camera's tracks are the rows of one array, so that each step of the tracker is a few array operations.

Lengths are in picture heights and times in seconds. A box is centre x, centre y, width and height.
This layout is saved in checkpoints: a change to it needs a new `STATE_FORMAT` and a migration.
"""

BOX = slice(0, 4)
CENTRE = slice(0, 2)
SIZE = slice(2, 4)
VELOCITY = slice(4, 8)
CENTRE_VELOCITY = slice(4, 6)
SIZE_VELOCITY = slice(6, 8)
BOX_VARIANCE = slice(8, 12)
COVARIANCE = slice(12, 16)
VELOCITY_VARIANCE = slice(16, 20)
LAST_BOX = slice(20, 24)
FIRST_BOX = slice(24, 28)
ID = 28
"""0 until the track is confirmed."""
HITS = 29
UNSEEN_SECONDS = 30
UNSEEN_FRAMES = 31
CLASS = 32
CLASS_LEAD = 33
"""By how many votes its class leads."""
COLUMNS = 34
