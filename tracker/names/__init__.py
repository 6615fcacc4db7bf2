"""Name disambiguation. No I/O."""
