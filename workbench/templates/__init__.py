"""Templates, which turn documents into frames."""
