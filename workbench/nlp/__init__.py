"""Annotations of a text batch, each computed once."""
