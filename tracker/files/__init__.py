"""Reading texts, writing results and checkpoints."""
