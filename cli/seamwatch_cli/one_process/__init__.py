"""The stages wired together in one process, on SQLite."""
