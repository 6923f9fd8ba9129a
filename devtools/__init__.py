"""Real servers and cameras on loopback, for tests, benchmarks and a developer's desk. Not part of the product."""
