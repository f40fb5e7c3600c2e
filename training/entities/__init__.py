"""Training of the entity model."""
