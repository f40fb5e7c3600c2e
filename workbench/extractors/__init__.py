"""Extractors, which turn annotations into attribute matches."""
