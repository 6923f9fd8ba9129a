"""Measurements. Each takes a data folder and a folder of scoring tools, as docs/benchmarks.md says."""
