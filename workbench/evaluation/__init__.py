"""What a template matches, misses and changes."""
