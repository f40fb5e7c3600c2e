"""Parsing, validation and editing of ``workbench.toml``."""
