"""The `seamwatch` command, and the wiring of all stages into one process."""
