"""Tells what a formula claims from its side conditions, and asks where print leaves that open."""

from proofcheck.latex_in.names import is_index_letter, whole_names
from proofcheck.latex_in.punctuation import quantifier_of, tidied
from proofcheck.latex_in.spacing import ends_a_factor
from proofcheck.latex_in.tokens import LABEL, VERBS, Tokens, find, is_name, outside, split
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError

_CONDITION_WORDS = ("@if", "@where", "@provided", "@assuming", "@given")
_BRACKETS_IN_TEXT = {"@(": "(", "@)": ")"}
_NUMBER_SETS = (r"\mathbb{R}", r"\mathbb{Z}")


def claim_with_conditions(tokens: Tokens) -> Tokens:
    """The claim, with an `if` or a `for` before each of its side conditions."""
    _refuse_labels(tokens)
    tokens = _with_if(tidied([_BRACKETS_IN_TEXT.get(token, token) for token in tokens]))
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
    statements = [part for part in split(quantifier_of(claimed)[0], ",") if _states(part)]
    if len(statements) > 1:
        advice = r"Write `\text{ and }`, or `\text{ if }`."
        raise InputError(f"is its second part claimed, or assumed? {advice}")


def _states(part: Tokens) -> bool:
    is_bracket = [token for _, token in outside(part)] in (["(", ")"], ["[", "]"])
    return find(part[1:-1] if is_bracket else part, VERBS) is not None
