"""Exp3 as a plain class, for notebooks.

It shares no code with the executor of proof files, so their agreement, draw for draw, is evidence
that the algorithm in the theorem is this one.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

_WHOLE = (int, np.integer)
_REAL = (int, float, np.integer, np.floating, np.bool_, Fraction)


class Exp3:
    """Call `select` and then `update`, once a round. Arms count from 0.

    Give the rate `eta`, or the number of rounds `n` to have it tuned.

    >>> learner = Exp3(k=2, eta=1.0, seed=0)
    >>> learner.select()
    0
    >>> learner.update(0.0)
    >>> learner.probabilities.round(3).tolist()
    [0.119, 0.881]
    """

    def __init__(
        self, k: int, eta: float | None = None, *, n: int | None = None, seed: int | None = 0
    ) -> None:
        if not isinstance(k, _WHOLE) or k < 2:
            raise ValueError(f"k must be a whole number, at least 2, not {k!r}")
        if (eta is None) == (n is None):
            raise ValueError("give either the rate eta, or the number of rounds n to tune it for")
        if n is not None:
            if not isinstance(n, _WHOLE) or n < 1:
                raise ValueError(f"n must be a whole number, at least 1, not {n!r}")
            eta = math.sqrt(2 * math.log(k) / (n * k))
        if not isinstance(eta, _REAL) or not 0 < float(eta) < math.inf:
            raise ValueError(f"eta must be a positive number, not {eta!r}")
        self.k = int(k)
        self.eta = float(eta)
        self.rounds_played = 0
        self._losses = np.zeros(self.k)
        self._random = np.random.default_rng(seed)
        self._selected: int | None = None

    @property
    def estimated_losses(self) -> NDArray[np.float64]:
        return self._losses.copy()

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """The distribution of this round's arm."""
        # Measured from the leader, no exponent is positive, so nothing can overflow.
        with np.errstate(over="ignore", under="ignore"):
            weights: NDArray[np.float64] = np.exp(-self.eta * (self._losses - self._losses.min()))
            weights /= weights.sum()
        return weights

    def select(self) -> int:
        """Draw this round's arm."""
        if self._selected is not None:
            raise RuntimeError(f"arm {self._selected} is still waiting for its reward: call update")
        totals = np.cumsum(self.probabilities)
        self._selected = int(np.searchsorted(totals, (1 - self._random.random()) * totals[-1]))
        return self._selected

    def update(self, reward: float) -> None:
        """Learn the reward of the arm just selected. After an error, nothing has changed."""
        if self._selected is None:
            raise RuntimeError("no arm is waiting for a reward: call select first")
        if not isinstance(reward, _REAL) or not 0 <= float(reward) <= 1:
            raise ValueError(f"a reward must be a number in [0, 1], not {reward!r}")
        self._losses[self._selected] += (1 - float(reward)) / self.probabilities[self._selected]
        self._selected = None
        self.rounds_played += 1

    def __repr__(self) -> str:
        return f"Exp3(k={self.k}, eta={self.eta:.6g}) after {self.rounds_played} rounds"
