"""Words from text."""
