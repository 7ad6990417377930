"""The arguments of `proofcheck claim`, of which any may be LaTeX."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from proofcheck.latex_in.binding import joined
from proofcheck.latex_in.counting import doubtful_indices, integer_or_real
from proofcheck.latex_in.formulas import learn, read_hypotheses, read_statement, tokenized
from proofcheck.latex_in.names import Vocabulary
from proofcheck.program.queries import GOAL, claim_document
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position
from proofcheck.syntax.latex import Latex, plain
from proofcheck.syntax.parser import parse_entries, parse_expression, parse_expressions
from proofcheck.syntax.parsing.binders import with_sorts
from proofcheck.syntax.printer import show, show_sort, subject_of


@dataclass(frozen=True)
class Reading:
    """An argument in LaTeX, and the same in the proof language."""

    latex: str
    text: str

    def __str__(self) -> str:
        return f"read `{' '.join(self.latex.split())}` as `{self.text}`"


def is_latex(text: str) -> bool:
    """No text in the proof language has any of these."""
    return bool(re.search(r"[\\$]|\^\s*\{|\{[,.]\}", text))


def read_claim(goal: str, givens: Sequence[str]) -> tuple[tree.Document, list[Reading]]:
    """The lemma `claim`, and how each argument in LaTeX was read."""
    texts, readings, declarations = [goal, *givens], list[Reading](), list[str]()
    vocabulary = Vocabulary()
    if any(map(is_latex, texts)):
        learn([each if is_latex(each) else _typeset(each) for each in texts], vocabulary)
    for number, text in enumerate(texts):
        if not is_latex(text):
            continue
        try:
            parts = _converted(text, vocabulary, is_goal=not number)
        except InputError as error:
            position = Position(f"<given {number}>" if number else GOAL.file)
            raise InputError(f"in this LaTeX, {error.message}", position) from None
        readings.append(Reading(text, ", ".join(parts)))
        # Declarations go last, so that each hypothesis keeps its number in messages.
        texts[number] = parts[0]
        declarations += parts[1:]
    try:
        document = claim_document(texts[0], [*texts[1:], *declarations])
        if is_latex(goal):
            _refuse_hidden_givens(document.lemmas[0])
        if readings:
            _refuse_doubtful_indices(document.lemmas[0], [*texts, *declarations], vocabulary)
        return document, readings
    except InputError as error:
        message = "\n  ".join([error.message, *map(str, readings)])
        raise InputError(message, error.position) from None


def _refuse_hidden_givens(claim: tree.Lemma) -> None:
    """In print, "for x > 0" may be one more condition on the x that the hypotheses speak of."""
    if not isinstance(claim.statement, ex.ForAll):
        return
    hypotheses = (part.statement for part in claim.context if isinstance(part, tree.Assume))
    given = set[str]().union(*map(ex.free_names, hypotheses))
    for binder in claim.statement.binders:
        if binder.name in given:
            advice = r"If so, write `\text{ if }` in its place. If not, choose another letter."
            raise InputError(
                f"is the `{binder.name}` after `for` that of the hypotheses? {advice}", GOAL
            )


def _refuse_doubtful_indices(claim: tree.Lemma, texts: list[str], vocabulary: Vocabulary) -> None:
    """`texts` are the claim's arguments in the proof language, which may declare integers."""
    hypotheses = [part.statement for part in claim.context if isinstance(part, tree.Assume)]
    declared = {name for text in texts[1:] for name in _declared_integers(text)}
    for name in doubtful_indices([*hypotheses, claim.statement], vocabulary):
        if name not in declared:
            raise InputError(integer_or_real(name, is_index=True).message, GOAL)


def _declared_integers(text: str) -> Iterator[str]:
    with suppress(InputError):
        for sort, entry in with_sorts(parse_entries(text, GOAL)):
            if sort == "integer" and isinstance(entry, ex.Expr):
                yield show(subject_of(entry))


def _typeset(text: str) -> str:
    with suppress(InputError):
        return plain(Latex().show(parse_expression(text)))
    with suppress(InputError):
        return ", ".join(plain(Latex().show(part)) for part in parse_expressions(text, GOAL))
    return ""


def _converted(latex: str, vocabulary: Vocabulary, is_goal: bool) -> list[str]:
    tokens = tokenized(latex, vocabulary)
    if is_goal:
        return [show(read_statement(tokens, vocabulary))]
    statements, sorts = read_hypotheses(tokens, vocabulary)
    declarations = [f"{show_sort(each.sort)} {show(each.subject)}" for each in sorts]
    return [show(joined("and", statements)), *declarations] if statements else declarations
