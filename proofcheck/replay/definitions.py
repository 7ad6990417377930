"""Writes core records so that they can be read in Rocq, with their author's names."""

import textwrap
from collections.abc import Sequence
from itertools import takewhile

from proofcheck.certify import records
from proofcheck.certify.algorithms import terms_of
from proofcheck.certify.foundation import ACTION
from proofcheck.certify.operators import one_step, opened, operator_in, unfolded
from proofcheck.certify.shapes import OUTCOME, W, arguments, closed, head_of
from proofcheck.kernel.terms import Const, Lam, Term, Var, app, lam, var
from proofcheck.program.entries import Program
from proofcheck.program.forms import Definition
from proofcheck.program.translation.denotations import defined_constants
from proofcheck.program.translation.records import definition_of
from proofcheck.program.translation.shapes import constants
from proofcheck.prover.subterms import exchange, order, subterms
from proofcheck.replay.items import Item, Part, Shelf
from proofcheck.replay.notation import ReadableNotation, clean_name, type_text

WIDTH = 100


class Definitions:
    """The names of the first of the `programs` are kept as they are, where two files share one."""

    def __init__(self, shelf: Shelf, programs: Sequence[Program]) -> None:
        self.names: dict[Const, str] = {}
        self._shelf = shelf
        self._taken: set[str] = set()
        self._items: dict[Const, Item] = {}
        self._records: dict[Const, records.Definition] = {}
        for program in programs:
            for constant, symbol in reversed(defined_constants(program).items()):
                if constant not in self.names:
                    self.names[constant] = self.new_name(constant.name)
                    if isinstance(symbol, Definition):
                        self._records[constant] = definition_of(symbol)

    def new_name(self, wish: str) -> str:
        self._taken.add(name := clean_name(wish, self._taken))
        return name

    def item(self, constant: Const, usual: Sequence[Term] = ()) -> Item:
        """One that no `define` made is a part of an algorithm's construction, which nobody reads.

        It takes its parameters' names from its `usual` arguments.
        """
        if constant not in self._items:
            if constant not in self.names:
                self.names[constant] = self.new_name(constant.name)
            record = self._records.get(constant)
            given = arguments(record.entry) if record else usual
            parameters = [e for e in takewhile(_is_variable, given) if isinstance(e, Var)]
            parameters = list(dict.fromkeys(parameters))
            body = app(constant.body, *parameters)
            uses = {head_of(each): arguments(each) for each in subterms(body)}
            inside = sorted(constants(constant.body), key=order)
            needs = [self.item(each, uses.get(each, ())) for each in inside]
            bound = bound_names(record.body) if record else {}
            notation = ReadableNotation(self.names, constant.body, bound)
            name = self.names[constant]
            text = _definition(name, notation, parameters, body)
            part: Part = "Definitions" if record else "Construction"
            self._items[constant] = self._shelf.add(part, name, text, needs)
        return self._items[constant]

    def statement(self, result: records.Result, statement: Term) -> str:
        """`statement` is the result's, after any results that are granted."""
        declarations = (*result.setting.declarations, *result.own)
        assumed = (e.statement for e in declarations if isinstance(e, records.Assumption))
        bound = bound_names(*assumed, result.conclusion)
        variables = [variable for each in declarations for variable in records.variables_of(each)]
        hypotheses = [term for each in declarations for term in records.hypotheses_of(each)]
        bound |= variables_bound(unfolded(result.conclusion), [*variables, *hypotheses])
        return self.readable(statement, bound)

    def readable(self, statement: Term, bound: dict[Term, Var]) -> str:
        """`bound` has the variables that the author used, for some of the functions in it."""
        text = ReadableNotation(self.names, statement, bound).text(statement)
        return "\n".join(_wrapped(f"  {line}") for line in _by_premises(text))

    def lines(
        self, algorithm: records.Algorithm, variables: Sequence[Var], equations: Sequence[Term]
    ) -> str:
        """The algorithm's equations, with a short name for each quantity on this outcome."""
        quantities = dict.fromkeys(line.quantity for line in algorithm.lines)
        short = {each.term: var(self._short_name(each), each.term.type) for each in quantities}

        def shortened(term: Term) -> Term:
            for long, name in short.items():
                term = exchange(term, long, name)
            return term

        written = (term for line in algorithm.lines for term in terms_of(line))
        bound = {shortened(function): index for function, index in bound_names(*written).items()}
        parts = [shortened(each) for each in equations]
        notation = ReadableNotation(self.names, closed(parts[0], parts[1:]), bound)
        header = [f"forall{notation.binders(variables)},"]
        header += (
            f"let {notation.text(e)} := {notation.text(long)} in" for long, e in short.items()
        )
        body = [f"({notation.text(each)})" for each in parts]
        lines = [*header, *(f"{each} /\\" for each in body[:-1]), body[-1]]
        return "\n".join(_wrapped(f"  {line}") for line in lines)

    def _short_name(self, quantity: records.Quantity) -> str:
        """It hides the quantity's own constant, and no other."""
        head = head_of(quantity.term)
        assert isinstance(head, Const)
        return self.new_name(quantity.name) if head is ACTION else self.names[head]


def bound_names(*terms: Term) -> dict[Term, Var]:
    """For each function in the core terms, unfolded, the variable that its author used."""
    found: dict[Term, Var] = {}
    pending, seen = list(terms), set(terms)
    while pending:
        term = pending.pop()
        operator, inside = operator_in(term), arguments(term)
        if operator and operator.kind == "named" and len(inside) == 1:
            found[unfolded(term)], body = opened(term)
            inside = (body,)
        elif operator and operator.kind == "for":
            found[arguments(unfolded(term))[0]], _ = opened(inside[-1])
        elif operator and operator.kind == "with":
            inside = (one_step(term),)
        elif isinstance(term, Lam) and term.type.argument is OUTCOME:
            inside = (app(term, W),)
        pending += (each for each in inside if each not in seen)
        seen.update(inside)
    return found


def variables_bound(conclusion: Term, context: Sequence[Term]) -> dict[Term, Var]:
    """For each `forall` that closing the conclusion puts before it, that variable."""
    return {
        lam(each, closed(conclusion, context[place + 1 :])): each
        for place, each in enumerate(context)
        if isinstance(each, Var)
    }


def _is_variable(term: Term) -> bool:
    return isinstance(term, Var)


def _definition(name: str, notation: ReadableNotation, parameters: list[Var], body: Term) -> str:
    """It is opaque from then on, so that only the kernel's own rule ever unfolds it."""
    head = f"Definition {name}{notation.binders(parameters)} : {type_text(body.type)} :="
    lines = (_wrapped(head), _wrapped(f"  {notation.text(body)}."))
    return "\n".join(
        [*lines, f"Definition {name}_unfolds := unfolding {name}.", f"Global Opaque {name}."]
    )


def _by_premises(text: str) -> list[str]:
    """The variables and the hypotheses, as many to a line as fit, and then the conclusion."""
    pieces, depth = [""], 0
    for word in text.split(" "):
        pieces[-1] += f"{word} "
        depth += word.count("(") - word.count(")")
        pieces += [""] * (depth == 0 and (word == "->" or word.endswith("),")))
    lines: list[str] = []
    for piece in pieces[:-1]:
        fits = lines and len(lines[-1] + piece) < WIDTH and not piece.startswith("forall")
        lines[-1:] = [lines[-1] + piece] if fits else [*lines[-1:], piece]
    return [each.rstrip() for each in (*lines, pieces[-1])]


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent="      ", break_long_words=False, break_on_hyphens=False
    )
