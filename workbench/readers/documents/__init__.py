"""Readers of PDF, Office, HTML and image files."""
