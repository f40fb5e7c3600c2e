"""Data types and plumbing shared by all other packages."""
