"""Draws conveyors and lumps, for the demo, for tests and as extra training frames."""
