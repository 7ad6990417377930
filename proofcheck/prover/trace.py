"""A record of which strategies were tried on a line, and which of them its proof came from."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from proofcheck.kernel import Theorem


@dataclass
class Trace:
    """The record of the strategies that were tried on a line.

    `closed` has the strategies of the proof that was found, outermost first. `failed` counts the
    goals, large or small, on which each strategy was tried in vain.
    """

    closed: list[str] = field(default_factory=list)
    failed: Counter[str] = field(default_factory=Counter)

    def tried(self, name: str, attempt: Callable[[], Theorem | None]) -> Theorem | None:
        """Runs the attempt. If it fails, the parts that it did prove are no part of the proof."""
        start, found = len(self.closed), None
        self.closed.append(name)
        try:
            found = attempt()
        finally:
            if found is None:
                del self.closed[start:]
                self.failed[name] += 1
        return found
