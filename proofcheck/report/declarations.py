"""Givens, hypotheses, definitions and the algorithm, as a book states them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TypeGuard

from proofcheck.program import forms as fm
from proofcheck.program.directives import directives_of
from proofcheck.program.forms import Symbol
from proofcheck.program.writing import written
from proofcheck.report import content as c
from proofcheck.report.material import Material
from proofcheck.report.reasons import ALGORITHM
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.latex import MARK, Latex, plain, sort_latex
from proofcheck.syntax.parser import parse_expressions

# The rest of a subscript, up to an equals sign in it.
_CHANGE = r"(?:[^{}]|\{[^{}]*\})* = "
# By a pattern for the LaTeX that each stands for.
_KEY: dict[str, c.Line] = {
    r"\\mathbf\{1\}": (c.Math(r"\mathbf{1}\{C\}"), " is 1 if ", c.Math("C"), " holds and 0 if not"),
    r"\\mathbb\{E\}_(?!\{" + _CHANGE + ")": (
        *(c.Math(r"\mathbb{E}_{s}"), " is the expectation given the draws of the first "),
        *(c.Math("s"), " rounds"),
    ),
    r"\\mathbb\{[EP]\}_\{" + _CHANGE: (
        *(c.Math(r"\mathbb{E}_{c = v}"), " averages in the game where the given "),
        *(c.Math("c"), " has the value ", c.Math("v")),
    ),
    r"\\text\{ with \}": (
        *(c.Math(r"(f \text{ with } c = v)"), " is the value of ", c.Math("f")),
        *(" in the game where the given ", c.Math("c"), " has the value ", c.Math("v")),
    ),
    MARK: ("a yellow mark shows what has changed from the line above",),
}
_MEASURES = {
    "rewards": "The adversary sets the rewards ",
    "losses": "The adversary sets the losses ",
    "means": "The arms’ means are ",
    "regret": "The regret is ",
    "bound": "Its bound is ",
    "tuned": "The tuned value is ",
    "default": "The usual setting is ",
}


def declaration(material: Material, item: tree.Item) -> c.Blocks:
    match item:
        case tree.Given(variables, conditions):
            symbols = material.checked.program.scope.symbols
            declared = [symbols[each.name] for each in variables]
            return (c.Paragraph(given_sentence(material.compact, declared, conditions)),)
        case tree.Assume(name, statement):
            label = (" (", c.Code(name), ")") if name else ()
            words: c.Line = ("Assume ", c.Math(material.compact.show(statement)), *label, ".")
            return (c.Paragraph(words, c.anchor("hypothesis", name) if name else ""),)
        case tree.Define(name):
            formula = c.Math(material.latex.definition(item), large=True)
            return (c.Paragraph(("Define ", formula, "."), c.anchor("definition", name)),)
        case tree.Process(name, binders):
            latex = material.compact
            entry = c.Math(latex.entry(name, (ex.Name(each.name) for each in binders)))
            ranges = c.Math(latex.ranges(binders))
            words = ("Actions are drawn with any probabilities ", entry, ", for ", ranges, ".")
            return (c.Paragraph(words),)
        case tree.Algorithm():
            lines = tuple(_pseudocode(material.latex, item))
            return (c.Pseudocode(item.name, lines, ALGORITHM),)
    return ()


def given_sentence(latex: Latex, variables: Sequence[Symbol], stated: Sequence[ex.Expr]) -> c.Line:
    """Such as: Let n and k be integers, with n ≥ 1 and k ≥ 2."""
    first, names = variables[0], [latex.show(written(fm.entry_of(each))) for each in variables]
    conditions = c.joined(((c.Math(latex.show(each)),) for each in stated), last=" and ")
    having = (", with ", *conditions) if conditions else ()
    if any(each.sort != first.sort for each in variables) or first.sort not in ("integer", "real"):
        pairs = zip(names, variables, strict=True)
        typed = ((c.Math(rf"{name} \colon {sort_latex(each.sort)}"),) for name, each in pairs)
        return ("Take any ", *c.joined(typed, last=" and "), *having, ".")
    noun = "integer" if first.sort == "integer" else "real number"
    noun = "random variable" if first.random else noun
    article = "an" if noun == "integer" else "a"
    kind = f"{noun}s" if len(variables) > 1 or first.parameters else f"{article} {noun}"
    listed = c.joined(((c.Math(name),) for name in names), last=" and ")
    return ("Let ", *listed, f" be {kind}", *having, ".")


def _pseudocode(latex: Latex, algorithm: tree.Algorithm) -> Iterator[tuple[int, c.Line]]:
    rounds, *others = algorithm.binders
    now = ex.Name(rounds.name)

    def over(formula: str, indices: tuple[str, ...]) -> c.Math:
        ranges = [binder for binder in others if binder.name in indices]
        return c.Math(latex.for_all(formula, ranges), large=True)

    def equation(line: tree.Assign, when: ex.Expr) -> c.Math:
        head = latex.entry(line.name, (when, *map(ex.Name, line.indices)))
        return over(f"{head} = {latex.show(line.body)}", line.indices)

    for line in algorithm.lines:
        if isinstance(line, tree.Assign) and line.initial:
            yield 0, ("Start with ", equation(line, ex.Number(Fraction(line.lead))))
    span = r", \dots, ".join(map(latex.show, ex.bounds(rounds)))
    yield 0, (c.strong("For"), " each round ", c.Math(f"{latex.show(now)} = {span}"), ":")
    for line in algorithm.lines:
        match line:
            case tree.Adversary(name, indices, is_policy):
                entry = latex.entry(name, (now, *map(ex.Name, indices)))
                who = "The learner" if is_policy else "The adversary"
                what = "any distribution " if is_policy else ""
                yield 1, (f"{who}, knowing the past, picks {what}", over(entry, indices))
            case tree.Draw(name, source):
                drawn = c.Math(latex.entry(name, [now]))
                yield 1, (c.strong("Draw"), " ", drawn, *_law(latex, source, now))
            case tree.Assign() if not line.initial:
                ahead = ex.Binary("+", now, ex.Number(Fraction(1)))
                yield 1, (equation(line, ahead if line.lead else now),)


def _law(latex: Latex, source: str | tree.Bernoulli | tree.Table, now: ex.Expr) -> c.Line:
    match source:
        case tree.Bernoulli(mean):
            return (": it is 1 with probability ", c.Math(latex.show(mean)), ", and otherwise 0")
        case tree.Table(value, chance, binder):
            weighted = c.Math(latex.for_all(latex.show(chance), [binder]))
            return (": it is ", c.Math(latex.show(value)), " with probability ", weighted)
    return (" from the distribution ", c.Math(latex.entry(source, [now])))


def is_measure(entry: object) -> TypeGuard[tree.Directive]:
    """Whether it is a line that tells the simulator what to measure."""
    return isinstance(entry, tree.Directive) and entry.keyword in _MEASURES


def measures_paragraph(material: Material, directives: Iterable[tree.Directive]) -> c.Paragraph:
    sentences = []
    for directive in directives:
        expressions = parse_expressions(directive.text, directive.position)
        formulas = c.joined((c.Math(material.compact.show(each)),) for each in expressions)
        is_drawn = directive.keyword == "rewards" and directives_of(material.checked.program).reward
        opening = "The reward that is drawn is " if is_drawn else _MEASURES[directive.keyword]
        sentences.append((opening, *formulas, "."))
    return c.Paragraph(c.joined(sentences, " "))


def key_to(blocks: c.Blocks, explained: set[str], marks: bool) -> c.Blocks:
    """Explains what differs from book to book, if these are the first blocks to use it."""
    formulas = " ".join(c.formulas_in(blocks))
    new = [sign for sign in _KEY if re.search(sign, formulas) and sign not in explained]
    new = [sign for sign in new if marks or sign != MARK]
    explained.update(new)
    meanings = c.joined((_KEY[sign] for sign in new), ", and ")
    return (c.Paragraph(("Below, ", *meanings, "."), leads=True),) if new else ()


def has_symbol(formulas: str, look: str, is_family: bool) -> bool:
    """Whether the LaTeX holds a name with that look, with or without braces under an accent."""

    def bare(latex: str) -> str:
        return re.sub(r"(\\[a-z]+) ?\{(\w)\}", r"\1 \2", plain(latex))

    after = r"(?:_|\(|\\big)" if is_family else r"(?![A-Za-z_])"
    before = r"(?<![A-Za-z\\])(?<!hat )(?<!bar )(?<!tilde )(?<!mathbb )"
    return bool(re.search(before + re.escape(bare(look)) + after, bare(formulas)))
