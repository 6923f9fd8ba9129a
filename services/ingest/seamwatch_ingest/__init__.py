"""Turns cameras and recordings into numbered, timed packets, without decoding them."""
