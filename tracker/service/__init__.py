"""The daemon, the workers and replay: they wire the other parts together."""
