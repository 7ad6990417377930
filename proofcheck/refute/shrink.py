"""Makes a counterexample as simple as it can be. Each simpler one is confirmed afresh."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from proofcheck.refute.candidates import Candidate
from proofcheck.refute.judge import Truth
from proofcheck.refute.problem import Cell
from proofcheck.refute.trials import Trials, Witness

_PLAIN = tuple(map(Fraction, ("0", "1", "-1", "2", "1/2", "-2", "-1/2", "3")))
_DENOMINATORS = (1, 2, 3, 4, 5, 10, 100, 1_000, 10**4, 10**6, 10**9)


def shrink(witness: Witness, trials: Trials, steps: float) -> Witness:
    until = trials.used + steps
    improved = True
    while improved:
        improved = False
        for cell in [None, *_cells(witness, trials)]:
            for candidate in _simpler(witness, cell, trials):
                if trials.used >= until:
                    return witness
                other = trials.attempt(candidate, share=1, eager=_is_close(witness)).witness
                if other is not None and _weight(other, trials) < _weight(witness, trials):
                    witness, improved = other, True
                    break
    return witness


def _is_close(witness: Witness) -> bool:
    """Whether floats would have missed it, and so may miss its simpler neighbours."""
    return witness.finding.margin > -1e-9


def _cells(witness: Witness, trials: Trials) -> list[Cell]:
    """The free values that it depends on, sizes first."""
    cells = (cell for cell in witness.world.read if cell not in witness.world.derived)
    return sorted(cells, key=lambda cell: not trials.domains[cell.name].whole)


def _weight(witness: Witness, trials: Trials) -> tuple[bool, bool, int, Fraction]:
    cells = _cells(witness, trials)
    return (
        witness.finding.truth == Truth.UNDEFINED,
        bool(witness.candidate.adaptive),
        len(cells),
        sum((_length(witness.candidate.at(cell)) for cell in cells), Fraction(0)),
    )


def _length(value: Fraction) -> Fraction:
    return abs(value.numerator) + value.denominator + Fraction(value < 0, 2)


def _simpler(witness: Witness, cell: Cell | None, trials: Trials) -> Iterator[Candidate]:
    """With one cell made simpler, or with no cell, whole families."""
    candidate = witness.candidate
    if cell is None:
        if candidate.adaptive:
            yield replace(candidate, adaptive=frozenset())
        cells = _cells(witness, trials)
        for name in dict.fromkeys(each.name for each in cells if each.indices):
            family = [each for each in cells if each.name == name]
            for value in trials.domains[name].values[:2]:
                yield candidate.changed(dict.fromkeys(family, value))
        return
    domain, current = trials.domains[cell.name], candidate.at(cell)
    values = [*_PLAIN, *domain.values[:12]]
    if domain.whole:
        sign = 1 if current > 0 else -1
        values += [current - sign * 2**power for power in range(int(current).bit_length())]
    else:
        values += [current.limit_denominator(most) for most in _DENOMINATORS]
        values += [Fraction(round(current * most), most) for most in _DENOMINATORS]
        values += [Fraction(round(current / 2)), Fraction(round(current / 10))]
    for value in sorted(dict.fromkeys(values), key=_length):
        fits = domain.clipped(value) == value and (value.denominator == 1 or not domain.whole)
        if fits and _length(value) < _length(current):
            yield candidate.changed({cell: value})
