"""Writes items and proofs as text again. No comment survives, since one may give a proof away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import dedent

from proofcheck.syntax import tree
from proofcheck.syntax.printer import Printer, show

INDENT = "    "
WIDTH = 100
_PLAIN = Printer()


def indented(lines: Sequence[str]) -> list[str]:
    return [INDENT + line for line in lines]


@dataclass(frozen=True)
class Layout:
    """Lays out the parts of one file."""

    document: tree.Document

    @cached_property
    def _source(self) -> list[str]:
        return self.document.source.split("\n")

    @cached_property
    def _defined(self) -> set[str]:
        algorithm = self.document.algorithm
        names = {item.name for item in self.document.items if isinstance(item, tree.Define)}
        return names | {line.name for line in algorithm.lines} if algorithm else names

    def copied(self, item: tree.Line) -> list[str]:
        """A declaration, as its author laid it out."""
        lines = self._source[item.position.line - 1 : item.end_line]
        # In a quotation, the margin holds `>` signs.
        margin = len(lines[0]) - len(lines[0].lstrip(" \t>"))
        blanked = (line[:margin].replace(">", " ") + line[margin:] for line in lines)
        code = (line.partition("#")[0].rstrip().expandtabs(4) for line in blanked)
        return dedent("\n".join(filter(None, code))).split("\n")

    def lemma(self, lemma: tree.Lemma, outer: Sequence[tree.Line] = ()) -> list[str]:
        """`outer` are declarations of the file that are to be the result's own."""
        modifiers = "granted " * lemma.granted + "standing " * lemma.standing
        header, statement = f"{modifiers}{lemma.kind} {lemma.name}:", show(lemma.statement)
        context = [line for item in (*outer, *lemma.context) for line in self.copied(item)]
        proof = indented(self.proof(lemma.proof))
        if context or len(header) + len(statement) >= WIDTH:
            return [header, *indented([*context, f"show {statement}"]), *proof]
        return [f"{header} {statement}", *proof]

    def proof(self, steps: Sequence[tree.Step]) -> list[str]:
        return [line for step in steps for line in self._step(step)]

    def _step(self, step: tree.Step) -> Iterator[str]:
        match step:
            case tree.By(reasons):
                yield f"by {self.reasons(reasons)}"
            case tree.Define():
                yield f"let {_PLAIN.definition(step)}"
            case tree.Induction():
                yield induction_line(step)
            case tree.Have(name, statement, proof):
                label = f"{name}: " if name else ""
                yield from self._headed(f"have {label}{show(statement)}", proof)
            case tree.Cases(cases):
                for case in cases:
                    yield from self._headed(case_line(case), case.proof)
            case tree.Chain(links):
                yield show(links[0].left)
                texts = [f"{link.operator:>2} {show(link.right)}" for link in links]
                width = max((len(text) for text in texts if len(text) < WIDTH - 30), default=0)
                for text, link in zip(texts, links, strict=True):
                    ending = f"by {self.reasons(link.reasons)}" if link.reasons else ""
                    yield f"{INDENT}{text:{width}}   {ending}".rstrip()

    def _headed(self, header: str, proof: Sequence[tree.Step]) -> list[str]:
        lines = self.proof(proof)
        if proof and isinstance(proof[0], tree.By):
            return [f"{header} {lines[0]}"]
        return [header, *indented(lines)]

    def reasons(self, reasons: Sequence[tree.Reason]) -> str:
        worded = (
            replace(each, name=f"definition of {each.name}") if each.name in self._defined else each
            for each in reasons
        )
        return _PLAIN.reasons(worded)


def induction_line(step: tree.Induction) -> str:
    return _PLAIN.reasons([tree.Reason("induction", (), step.variable, step.start, step.downward)])


def case_line(case: tree.Case) -> str:
    return "otherwise:" if case.condition is None else f"case {show(case.condition)}:"
