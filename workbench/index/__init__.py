"""Sparse incidence matrices built from frames, and co-occurrence counting on them."""
