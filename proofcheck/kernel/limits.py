"""The backstops on a solver's time and memory."""

STEP_SECONDS = 30.0
MEMORY_MEGABYTES = 1_000
# Limits are on processor time, so that load changes nothing. A process that waits, and so uses
# none, is ended after this many times its limit by the clock.
PATIENCE = 100


class LimitReached(Exception):
    """A backstop fired. Unlike Z3's `rlimit`, this can depend on the machine's speed."""
