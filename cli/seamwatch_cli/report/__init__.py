"""A shift's report."""
