"""Texts with their times, kept fields and final topics, in SQLite or PostgreSQL. `store.Archive` is the way in."""
