"""How many cores there are to share work among."""

import os
import sys


def usable_cores() -> int:
    """Linux may allow this process only some of them."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
