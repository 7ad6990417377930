"""Whether a bound name runs over integers. In print, 0 ≤ p ≤ 1 looks just like 1 ≤ i ≤ k."""

from proofcheck.latex_in.names import SIZES, Vocabulary, is_index_letter
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError

COUNTERS = SIZES.union("ij")
_UPPER_ENDS = COUNTERS.union("t")


def is_evidently_whole(
    name: str, low: ex.Expr | None, high: ex.Expr | None, is_index: bool, vocabulary: Vocabulary
) -> bool:
    """`is_index` says whether the name stands where an integer is needed."""
    if name in vocabulary.integers:
        return True
    if not is_index:
        return name in COUNTERS and (_is_size(high) or name in vocabulary.sizes)
    if high is None or name in COUNTERS or (is_index_letter(name) and _is_size(high)):
        return True
    is_from_one = isinstance(low, ex.Number) and low.value == 1
    return is_from_one and name in vocabulary.subscripts


def is_evidently_real(name: str, high: ex.Expr | None, is_index: bool, is_interval: bool) -> bool:
    """`is_interval` says whether its range is written as `[0, T]` is."""
    if is_index or name in COUNTERS:
        return False
    return is_interval or not (is_index_letter(name) and _is_size(high))


def _is_size(end: ex.Expr | None) -> bool:
    return end is not None and not _UPPER_ENDS.isdisjoint(ex.free_names(end))


def integer_or_real(name: str) -> InputError:
    choices = rf"`{name} \in \mathbb{{Z}}` or `{name} \in \mathbb{{R}}`"
    return InputError(f"is `{name}` an integer, or a real? Add {choices} to its range.")


def over_reals(name: str) -> InputError:
    return InputError(
        rf"does `{name}` run over integers? Then write, say, `{name} \in \{{1, \dots, n\}}`. "
        "A maximum or a minimum over reals cannot be read: state the bound "
        rf"`\text{{ for all }} {name} \in [a, b]`."
    )
