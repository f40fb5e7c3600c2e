"""Synchronization of the store with its sources."""
