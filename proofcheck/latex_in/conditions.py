"""Tells what a formula claims from its side conditions, and asks where print leaves that open."""

from collections.abc import Iterator
from itertools import pairwise

from proofcheck.latex_in.binding import Sorted
from proofcheck.latex_in.grammar import Scope
from proofcheck.latex_in.names import is_index_letter, whole_names
from proofcheck.latex_in.punctuation import quantifier_of, tidied
from proofcheck.latex_in.spacing import ends_a_factor
from proofcheck.latex_in.tokens import (
    GAPS,
    LABEL,
    VERBS,
    Tokens,
    find,
    is_name,
    is_statement,
    outside,
    split,
)
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show, subject_of

_CONDITION_WORDS = ("@if", "@where", "@provided", "@assuming", "@given")
_BRACKETS_IN_TEXT = {"@(": "(", "@)": ")"}
_SEPARATORS = (",", "@and", "@or")
_SUCH_THAT = ("@such", "@with", ":", r"\mid")
_NUMBER_SETS = (r"\mathbb{R}", r"\mathbb{Z}")


def claim_with_conditions(tokens: Tokens) -> Tokens:
    """The claim, with an `if` or a `for` before each of its side conditions."""
    _refuse_labels(tokens)
    tokens = _spelt_alike(tokens)
    if not (parted := _bracket_at_end(tokens)):
        return tokens
    body, condition = parted
    if condition[0] == "@for":
        return [*body, *condition]
    if find(body[1:], ("@for", "@if")) is not None:
        return [*body, ",", *condition]
    if any(token in _NUMBER_SETS for token in condition):
        return [*body, "@for", *condition]
    return [*body, "@if", "(", *condition, ")"]


def hypothesis_with_ranges(tokens: Tokens) -> Tokens:
    r"""The hypothesis, with a `for` before a range in brackets such as `(i \in [k])`."""
    _refuse_labels(tokens)
    tokens = tidied(tokens)
    if not (parted := _bracket_at_end(tokens)):
        return tokens
    body, condition = parted
    if condition[0] == "@for":
        return [*body, *condition]
    subject = next(filter(is_name, condition), "")
    if is_index_letter(subject) and subject in body and "_" in body:
        return [*body, "@for", *condition]
    advice = r"Write `\text{ and }`, `\text{ if }` or `\text{ for all }`."
    raise InputError(f"is what stands in its last bracket assumed too, or a condition? {advice}")


def _refuse_labels(tokens: Tokens) -> None:
    if LABEL in tokens:
        advice = r"If so, write it after `\text{ if }`. If not, take it out."
        raise InputError(f"is the comparison in its tag, or over its sign, a condition? {advice}")


def require_ranged_indices(claim: ex.Expr) -> None:
    """Beside a sum over t, the condition `x_t > 0` is about every t, but does not say so."""
    if not (isinstance(claim, ex.Logic) and claim.operator == "->"):
        return
    sums = (part for part in ex.walk(claim.right) if isinstance(part, ex.Big))
    bound = {binder.name for big in sums for binder in big.binders}
    if loose := sorted((whole_names(claim.left) & bound) - ex.free_names(claim.right)):
        advice = rf"Add its range, as in `\text{{ for all }} {loose[0]} \in [n]`."
        raise InputError(f"is its condition meant for every `{loose[0]}`? {advice}")


def _spelt_alike(tokens: Tokens) -> Tokens:
    return _with_if(tidied([_BRACKETS_IN_TEXT.get(token, token) for token in tokens]))


def _with_if(tokens: Tokens) -> Tokens:
    """With `if` for the first of "where", "provided that" and the like."""
    if (place := find(tokens, _CONDITION_WORDS)) is None:
        return tokens
    rest = tokens[place + 1 :]
    return [*tokens[:place], "@if", *(rest[1:] if rest[:1] == ["@that"] else rest)]


def _bracket_at_end(tokens: Tokens) -> tuple[Tokens, Tokens] | None:
    """The formula before a last bracket that holds a condition, and that condition."""
    if tokens[-1:] not in ([")"], ["]"]):
        return None
    start = max((place for place, token in outside(tokens) if token in ("(", "[")), default=0)
    body, inside = tokens[:start], tidied(_with_if(tokens[start + 1 : -1]))
    if find(body, VERBS) is None or find(inside, (*VERBS, "@for")) is None:
        return None
    if body[-1] == ",":
        return body[:-1], inside[1:] if inside[0] == "@if" else inside
    if inside[0] in ("@for", "@if"):
        return body, inside[1:] if inside[0] == "@if" else inside
    if tokens[-1] == ")" and _may_be_condition(body, inside):
        advice = r"Write `\quad` before a condition, and `\mathbb{1}` before an event."
        raise InputError(f"is its last bracket a condition? {advice}")
    return None


def _may_be_condition(body: Tokens, inside: Tokens) -> bool:
    """Whether a bracket that is not set apart is neither an argument nor a number."""
    if find(inside, ("@else", "@with")) is not None or not ends_a_factor(body):
        return False
    if body[-1] == "1":
        return r"\sum" not in split(body, VERBS)[-1]
    return body[-1][-1].isdigit() or body[-1] in ("}", ")", "|")


def require_one_claim(tokens: Tokens) -> None:
    """Refuses a list of statements, since any of them may be a condition of the others."""
    claimed = split(quantifier_of(tokens)[0], (r"\implies", "@then"))[-1]
    if find(claimed, ("@else",)) is None:
        claimed, *conditions = split(claimed, ("@if",))
        if len(conditions) > 1:
            raise InputError("which claim is each `if` about? Give one claim at a time.")
    statements = [part for part in split(quantifier_of(claimed)[0], ",") if is_statement(part)]
    if len(statements) > 1:
        advice = r"Write `\text{ and }`, or `\text{ if }`."
        raise InputError(f"is its second part claimed, or assumed? {advice}")


def require_plain_conditions(tokens: Tokens, scope: Scope) -> None:
    """Asks where print does not show how far the conditions of an `if` or a `for` reach."""
    if scope.vocabulary.is_typeset:
        return
    # A gap before "and" sets what follows apart, as a comma does.
    marked = (
        "," if token in GAPS and after == "@and" else token
        for token, after in pairwise([*tokens, ""])
    )
    tokens = _spelt_alike(list(marked))
    if parted := _bracket_at_end(tokens):
        tokens = parted[0]
    while tokens[:1] == ["@for"]:
        tokens = tidied(quantifier_of(tokens)[0])
    body, entries = quantifier_of(tokens)
    _require_plain_entries(body, entries, scope)
    *premises, conclusion = split(body, (r"\implies", "@then"))
    if premises and body[0] != "@if":
        _require_plain_premise(premises[0], scope)
    if (place := find(conclusion, ("@if",))) and find(conclusion, ("@else",)) is None:
        _require_one_governed(conclusion[:place], scope)
        for separators, part in list(_statements_in(conclusion[place + 1 :]))[1:]:
            if "," in separators or not _is_bound(scope.hypothesis(part), (ex.Name, ex.Index)):
                raise _condition_or_not(part, "if", scope)


def _require_plain_entries(body: Tokens, entries: Tokens, scope: Scope) -> None:
    """After the first entry of a `for`, only a bound on one of the formula's names is plain."""
    for piece in split(entries, ("@for",)):
        for separators, part in _statements_in(piece):
            first = tidied(split(part, _SUCH_THAT)[0])
            if not separators or not is_statement(first):
                continue
            entry = scope.hypothesis(first)
            if any(isinstance(each, Sorted) for each in ex.conjuncts(entry)):
                continue
            is_plain = _is_bound(entry, (ex.Name,)) and separators in ([","], ["@and"])
            name = show(subject_of(entry))
            if not is_plain or [*body, *entries].count(name) == first.count(name):
                raise _condition_or_not(first, "such that", scope)


def _require_plain_premise(premise: Tokens, scope: Scope) -> None:
    """In "A, and B implies C", A may be a claim of its own."""
    parts = list(_statements_in(premise))
    if len(parts) == 2 and parts[1][0] == [",", "@and"]:
        raise _condition_or_not(parts[0][1], "if", scope)


def _require_one_governed(claimed: Tokens, scope: Scope) -> None:
    """In "A and B if C", A may be claimed whether or not C holds."""
    parts = [part for _, part in _statements_in(claimed)]
    if len(parts) > 1 and find(claimed, ("@and",)) is not None:
        raise InputError(
            f"does `{show(scope.statement(parts[0]))}` hold only under the condition, or always? "
            r"Write `(A \text{ and } B) \text{ if } C`, or give it by itself."
        )


def _statements_in(tokens: Tokens) -> Iterator[tuple[Tokens, Tokens]]:
    """Each statement of a list, after the commas and words that stand just before it."""
    separators: Tokens = []
    place = 0
    for part in split(tokens, _SEPARATORS):
        if is_statement(part):
            yield separators, part
        if part:
            separators = []
        place += len(part) + 1
        separators = [*separators, *tokens[place - 1 : place]]


def _is_bound(statement: ex.Expr, kinds: tuple[type[ex.Expr], ...]) -> bool:
    """Whether it only says where one name lies, as `x <= 1`, `|x| < y` and `0 < p < 1` do."""
    if not isinstance(statement, ex.Compare):
        return False
    subject = side = subject_of(statement)
    match statement.operands:
        case (ex.Call("abs", (inside,)) as size, _):
            subject, side = inside, size
    others = (operand for operand in statement.operands if operand is not side)
    is_repeated = any(subject in ex.walk(operand) for operand in others)
    return isinstance(subject, kinds) and not is_repeated


def _condition_or_not(part: Tokens, word: str, scope: Scope) -> InputError:
    return InputError(
        f"is `{show(scope.statement(part))}` one more condition, or a statement of its own? "
        rf"Put conditions in one bracket, as in `A \text{{ {word} }} (B \text{{ and }} C)`, "
        "and give a second statement by itself."
    )
