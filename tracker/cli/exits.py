"""Exit codes. 0 is a clean run, and 2 a mistake on the command line."""

FAILED = 1
SOME_REJECTED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141
