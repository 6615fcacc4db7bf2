"""A command's start, where the kernels may have to be compiled: that shows its progress, and uses a second core."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable

import numpy as np
from numba.core import event

from tracker.api import Tracker, warm_up
from tracker.compiled.progress import EVENT, Compilations
from tracker.linalg.nmf import factorise
from tracker.records import DEFAULT_STREAM
from tracker.text.masking import mask
from tracker.topics.engine import compiled_loop

log = logging.getLogger(__name__)

COMPILING = "Compiling, which only the first run has to do"
_LOGGED_STEPS = 5


def get_ready(weighing: bool = True, show: Callable[[float], object] | None = None) -> None:
    """`warm_up`. While it compiles, `show` or the log gets the share that is done."""
    helper, logged = None, -1

    def tell(share: float) -> None:
        nonlocal helper, logged
        helper = helper or _start_helper()
        if show:
            show(share)
        elif (step := int(share * _LOGGED_STEPS)) > logged:
            log.info("%s: %d%%", COMPILING, 100 * step // _LOGGED_STEPS)
            logged = step

    try:
        with event.install_listener(EVENT, Compilations(tell)):
            compiled_loop()
    finally:
        if helper:  # what it has not got to is compiled here
            helper.kill()
            helper.wait()
    warm_up(weighing)


def _start_helper() -> subprocess.Popen[bytes]:
    """A process, since Numba compiles on one thread at a time. It leaves its work in the cache."""
    environment, quiet = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment)


def _compile_all_but_the_loop() -> None:
    from scipy.sparse import csr_array

    mask("flood")
    factorise(csr_array(np.ones((2, 2))), np.ones((1, 2)), 1)
    tracker = Tracker()
    tracker.admit(DEFAULT_STREAM)
    tracker.topics()
    tracker.weigh("river flood")


if __name__ == "__main__":
    _compile_all_but_the_loop()
