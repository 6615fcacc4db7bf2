"""Quality and speed, beside the peers. Each module runs as `python -m benchmarks.NAME`."""

import os

# One thread each, for the product and its peers alike. The libraries read these when they are first imported.
for _library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"
