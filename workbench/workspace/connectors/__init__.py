"""Connectors, which list and fetch the items of a source."""
