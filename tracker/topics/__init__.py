"""The topic engine. No I/O and no wall clock."""
