"""What the entries after `for` and `given` introduce: a name, with a range or a condition."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show, subject_of

AFTER_IN = "after `in` comes a range, as `1..k` or `[k]`, or an interval, as `[0,1]`."


@dataclass(frozen=True)
class Sorted:
    """An entry after `integer`, `real` or `random`, which is its `word` in the singular."""

    word: str
    entry: ex.Expr
    is_plural: bool


Entry = ex.Expr | ex.Binder | Sorted


def is_range(entry: Entry) -> bool:
    """Whether it is `i in 1..k` or `i in [k]`."""
    return isinstance(entry, ex.Compare) and entry.spelling in ("range", "first")


def with_sorts(entries: Iterable[Entry]) -> Iterator[tuple[str | None, ex.Expr | ex.Binder]]:
    """Each entry with its sort, if it has one. A plural carries on to the entries after it."""
    carried = None
    for each in entries:
        if isinstance(each, Sorted):
            carried = each.word if each.is_plural else None
        yield (each.word, each.entry) if isinstance(each, Sorted) else (carried, each)


def not_a_vector(entry: ex.Member) -> InputError:
    """The error for a number that is declared to lie in a set of vectors."""
    advice = "A vector is declared as in `given vector p in simplex(k)`."
    return InputError(f"{AFTER_IN} {advice}", entry.region.position)


def conditioned_binders(entries: Iterable[Entry]) -> tuple[tuple[ex.Binder, ...], list[ex.Expr]]:
    """The binders, and the conditions that stand among them."""
    binders, conditions = list[ex.Binder](), list[ex.Expr]()
    for word, entry in with_sorts(entries):
        binders.append(entry if isinstance(entry, ex.Binder) else _binder(entry, word))
        if isinstance(entry, ex.Compare | ex.Member) and not is_range(entry):
            conditions.append(entry)
    return distinct(tuple(binders)), conditions


def plain_binders(entries: Iterable[Entry]) -> tuple[ex.Binder, ...]:
    binders, conditions = conditioned_binders(entries)
    if conditions:
        raise InputError("this needs a range, such as `i in 1..k`.", conditions[0].position)
    return binders


def _binder(entry: ex.Expr, word: str | None) -> ex.Binder:
    subject, text = subject_of(entry), show(entry)
    if not isinstance(subject, ex.Name):
        message = "`for` introduces names, as in `t in 1..n` or `real x > 0`."
        raise InputError(message, entry.position)
    if word == "random":
        raise InputError("only a `given` can be random.", entry.position)
    binder = ex.Binder(subject.name, position=subject.position)
    if isinstance(entry, ex.Member) and word in (None, "vector"):
        return replace(binder, sort=ex.VECTOR)
    if isinstance(entry, ex.Member) or word == "vector":
        raise InputError(f"{AFTER_IN} A vector ranges over a set, as `R^d`.", entry.position)
    if isinstance(entry, ex.Compare) and is_range(entry):
        low, _, high = entry.operands
        if word == "real":
            interval = f"{subject.name} in [{show(low)}, {show(high)}]"
            raise InputError(f"a range has only integers. Write `{interval}`.", entry.position)
        return replace(binder, low=low, high=high, spelling=entry.spelling)
    if word is None and entry.spelling != "interval":
        options = f"`real {text}` or `integer {text}`, or give a range such as 1..n"
        raise InputError(f"say what `{subject.name}` is: write {options}.", entry.position)
    return replace(binder, sort=word or "real")


def distinct(binders: tuple[ex.Binder, ...]) -> tuple[ex.Binder, ...]:
    seen = set()
    for binder in binders:
        if binder.name in seen:
            raise InputError(f"`{binder.name}` is listed twice.", binder.position)
        seen.add(binder.name)
    return binders
