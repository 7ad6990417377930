"""Whether a name runs over integers. In print, 0 ≤ p ≤ 1 looks just like 1 ≤ i ≤ k.

A subscript alone settles nothing: the ε of N_ε is a real, and the t of M_t may be one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proofcheck.latex_in.names import SIZES, Vocabulary, is_index_letter, whole_names
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.latex import symbol
from proofcheck.syntax.latex_safety import GREEK
from proofcheck.syntax.parsing.binders import is_range
from proofcheck.syntax.printer import subject_of

COUNTERS = SIZES.union("ij")
_UPPER_ENDS = COUNTERS.union("t")
_REAL_LETTERS = frozenset([*GREEK, *"pqxyz"]) - {"tau", "ell"}


@dataclass(frozen=True)
class Extent:
    """What one condition says of where a name lies. An `interval` is written as `[0, T]` is."""

    low: ex.Expr | None = None
    high: ex.Expr | None = None
    is_above_low: bool = False
    is_interval: bool = False

    @property
    def start(self) -> int | None:
        """The least value, if that is a whole numeral."""
        if self.is_above_low or not isinstance(self.low, ex.Number):
            return None
        return int(self.low.value) if self.low.value.denominator == 1 else None


@dataclass(frozen=True)
class Usage:
    """How a formula uses a name.

    An `index` stands where the proof language needs an integer, and a `number` anywhere else.
    One that is `counted` is an integer in print too, as the n of `1..n` and the t of `x[t+1]` are.
    """

    is_index: bool
    is_number: bool
    is_counted: bool = False


def extent_of(entry: ex.Expr) -> Extent:
    """That of the entry's subject."""
    is_interval = isinstance(entry, ex.Compare) and entry.spelling == "interval"
    match entry:
        case ex.Compare((low, _, high), ("<" | "<=" as sign, _)):
            return Extent(low, high, sign == "<", is_interval)
        case ex.Compare((high, _, low), (_, ">" | ">=" as sign)):
            return Extent(low, high, sign == ">")
        case ex.Compare((left, right), ("<" | "<=" | ">" | ">=" as sign,)):
            low, high = (left, right) if "<" in sign else (right, left)
            if subject_of(entry) is low:
                return Extent(high=high)
            return Extent(low, is_above_low="=" not in sign)
    return Extent()


def usage_of(name: str, formulas: Sequence[ex.Expr]) -> Usage:
    places = {place for formula in formulas for place in _places(name, formula)}
    is_index = any(name in whole_names(formula) for formula in formulas)
    return Usage(is_index, "number" in places, is_index and "counted" in places)


def _places(name: str, expr: ex.Expr, place: str = "number") -> Iterator[str]:
    """For each free use of the name, whether it is as a "number", a "subscript" or is "counted"."""
    if name not in ex.free_names(expr):
        return
    match expr:
        case ex.Name():
            yield place
        case ex.Binary("+" | "-", ex.Name(), ex.Number()) if place == "subscript":
            yield place if name in _REAL_LETTERS else "counted"
        case ex.Big(_, body, binders) | ex.ForAll(body, binders):
            for end in (end for binder in binders for end in ex.bounds(binder)):
                yield from _places(name, end, "counted")
            yield from _places(name, body)
        case ex.Expectation(body, ex.Expr() as given):
            yield from _places(name, given, "counted")
            yield from _places(name, body)
        case _:
            if isinstance(expr, ex.Index):
                place = "subscript"
            elif isinstance(expr, ex.Remainder) or is_range(expr):
                place = "counted"
            elif isinstance(expr, ex.Call):
                place = "number"
            for child in ex.children(expr):
                yield from _places(name, child, place)


def is_evidently_whole(name: str, extent: Extent, usage: Usage, vocabulary: Vocabulary) -> bool:
    if name in vocabulary.integers:
        return True
    if not usage.is_index:
        # An interval such as (0, M) is written for reals, whatever its letters.
        is_size = _is_size(extent.high) or name in vocabulary.sizes
        return name in COUNTERS and is_size and not extent.is_interval
    if name in COUNTERS or usage.is_counted:
        return True
    if extent.is_interval:
        return is_index_letter(name) and extent.start == 1 and _is_size(extent.high)
    if is_index_letter(name) and _is_size(extent.high):
        return True
    if extent.high is None and (name in vocabulary.ranges or name in vocabulary.sizes):
        return True
    if extent == Extent():
        # With no bounds, only its use as a number could tell the two readings apart.
        return not usage.is_number
    return _is_counted_off(name, extent, usage, vocabulary)


def _is_counted_off(name: str, extent: Extent, usage: Usage, vocabulary: Vocabulary) -> bool:
    """Whether the range of a subscript is written as that of a round or an arm is."""
    if name in _REAL_LETTERS or name not in vocabulary.subscripts:
        return False
    if extent.high is not None:
        is_named = not isinstance(extent.high, ex.Number)
        return extent.start == 1 and (is_named or not usage.is_number)
    if not is_index_letter(name):
        return extent.start == 1 and not usage.is_number
    if isinstance(extent.low, ex.Number):
        # Continuous time starts at 0.
        return extent.start is not None and (extent.start >= 1 or not usage.is_number)
    return not usage.is_number


def is_evidently_real(name: str, extent: Extent, usage: Usage, vocabulary: Vocabulary) -> bool:
    if usage.is_index or name in COUNTERS:
        return False
    may_count = is_index_letter(name) and (_is_size(extent.high) or name in vocabulary.ranges)
    return extent.is_interval or not may_count


def _is_size(end: ex.Expr | None) -> bool:
    return end is not None and not _UPPER_ENDS.isdisjoint(ex.free_names(end))


def doubtful_indices(formulas: Sequence[ex.Expr], vocabulary: Vocabulary) -> list[str]:
    """The free names that would be taken for integers only because they stand in a subscript."""
    parts = [part for formula in formulas for part in _clauses(formula)]
    entries = (entry for part in parts for entry in ex.walk(part) if isinstance(entry, ex.Index))
    families = {entry.name for entry in entries}
    doubtful = []
    for name in sorted(set[str]().union(*map(whole_names, formulas)) - families):
        bounds = [part for part in parts if _bounds(part, name)]
        usage = usage_of(name, [part for part in parts if part not in bounds])
        extents = [extent_of(bound) for bound in bounds] or [Extent()]
        if not any(is_evidently_whole(name, extent, usage, vocabulary) for extent in extents):
            doubtful.append(name)
    return doubtful


def _clauses(formula: ex.Expr) -> list[ex.Expr]:
    """Its conditions and its conclusions, one by one."""
    if isinstance(formula, ex.Logic) and formula.operator == "->":
        return [*_clauses(formula.left), *_clauses(formula.right)]
    return ex.conjuncts(formula)


def _bounds(clause: ex.Expr, name: str) -> bool:
    """Whether it only compares the name with something, and makes no index of it."""
    is_about_it = isinstance(clause, ex.Compare) and subject_of(clause) == ex.Name(name)
    return is_about_it and name not in whole_names(clause)


def integer_or_real(name: str, is_index: bool = False) -> InputError:
    whole, real = (rf"`{symbol(name)} \in \mathbb{{{letter}}}`" for letter in "ZR")
    advice = f"Add {whole} or {real} to its range."
    if is_index:
        advice = (
            f"If an integer, add {whole} to its conditions. A real cannot be an index: "
            "write a plain letter in place of what it indexes."
        )
    return InputError(f"is `{name}` an integer, or a real? {advice}")


def over_reals(name: str) -> InputError:
    return InputError(
        rf"does `{name}` run over integers? Then write, say, `{name} \in \{{1, \dots, n\}}`. "
        "A maximum or a minimum over reals cannot be read: state the bound "
        rf"`\text{{ for all }} {name} \in [a, b]`."
    )
