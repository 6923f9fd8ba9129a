"""Raises events from tracks. The rules are a pure function of the track records, one file a rule."""
