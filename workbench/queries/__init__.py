"""Queries that turn counts into result frames. `Corpus` binds them as methods."""
