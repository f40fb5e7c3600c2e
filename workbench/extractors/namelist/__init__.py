"""Matching of user-defined names and terms."""
