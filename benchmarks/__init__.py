"""Measurements. Each module takes a data folder and a folder of scoring tools; docs/benchmarks.md says what is in them."""
