"""Readers of record files: bibliographic exports and news downloads."""
