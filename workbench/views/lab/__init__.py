"""The template lab widget."""
