"""Keeps events in SQL, each once."""
