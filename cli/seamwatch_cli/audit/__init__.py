"""Recomputes, compares and exports a time range. It only reads Kafka and the database."""
