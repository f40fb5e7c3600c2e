"""The state, drafts and browser messages that the explorer and the template lab share."""
