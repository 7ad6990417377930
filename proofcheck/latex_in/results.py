"""Writes one result of a draft: its givens, hypotheses, statement and open links."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from proofcheck.latex_in.counting import doubtful_indices
from proofcheck.latex_in.names import Vocabulary, whole_names
from proofcheck.program.loading import load
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import BUILT_IN, UNRESERVED
from proofcheck.syntax.printer import show, show_sort

MARK = "# NOT READ:"
PROCESS = [
    "# E and Pr need draws. Put the algorithm of the notes in place of these two lines.",
    "given integers rounds >= 1, actions >= 1",
    "process chance for t in 1..rounds, i in 1..actions",
]


def comment(what: str, latex: str, why: str = "") -> list[str]:
    lines = [f"{MARK} {what}: {latex}", *([f"#   {why}"] if why else [])]
    return [" ".join(line.splitlines()) for line in lines]


def _uses(expr: ex.Expr, bound: frozenset[str] = frozenset()) -> Iterator[ex.Use]:
    if isinstance(expr, ex.Use) and expr.name not in (*bound, *BUILT_IN):
        is_usual = not isinstance(expr, ex.Index) and expr.name in UNRESERVED
        yield from () if is_usual else (expr,)
    inner = bound.union(each.name for each in getattr(expr, "binders", ()))
    for child in ex.children(expr):
        yield from _uses(child, inner)


def averages_in(parts: list[ex.Expr]) -> list[ex.Expr]:
    everything = (each for part in parts for each in ex.walk(part))
    return [each for each in everything if isinstance(each, ex.Expectation | ex.Probability)]


@dataclass
class Result:
    """`uses` has a use of each free name, and `parts` every formula in it."""

    vocabulary: Vocabulary
    sorts: dict[str, ex.Sort] = field(default_factory=dict)
    uses: dict[str, ex.Use] = field(default_factory=dict)
    parts: list[ex.Expr] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    proof: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def admit(self, statement: ex.Expr) -> None:
        """Raises `InputError` unless the checker reads it, with the names that are here so far."""
        uses: dict[str, ex.Use] = {}
        for use in _uses(statement):
            first = uses.setdefault(use.name, self.uses.get(use.name, use))
            if (type(first), len(ex.children(first))) != (type(use), len(ex.children(use))):
                raise InputError(f"`{show(use)}` is written `{show(first)}` elsewhere.")
        alone = Result(self.vocabulary, self.sorts, uses, [statement])
        require_readable(alone.lines("lemma alone", statement), alone.has_averages)
        self.uses |= uses
        self.parts.append(statement)

    @property
    def has_averages(self) -> bool:
        return bool(averages_in(self.parts))

    def lines(self, heading: str, statement: ex.Expr) -> list[str]:
        body = [*self._givens(), *self.context, f"show {show(statement)}", *self.proof, "by ?"]
        return [f"{heading}:", *(f"    {line}" for line in body)]

    def _givens(self) -> list[str]:
        """Under an E, a family or a capital letter is taken to be random."""
        integers = self.vocabulary.sizes.union(*map(whole_names, self.parts))
        averaged = set[str]().union(*map(ex.free_names, averages_in(self.parts)))
        groups: dict[str, list[str]] = {"integer": [], "real": [], "random": []}
        others = []
        for name in doubtful_indices(self.parts, self.vocabulary):
            if name not in self.sorts:
                why = "It is declared as one, since it stands in a subscript."
                others += comment("whether this is an integer", name, why)
        for name, use in self.uses.items():
            count = len(ex.children(use))
            sort = self.sorts.get(name, "integer" if name in integers else "real")
            may_be_random = name in averaged and (count or (name[0].isupper() and sort == "real"))
            if may_be_random and (isinstance(use, ex.Call) or sort != "real"):
                others += comment("whether this is random", name, "It is declared as fixed.")
            if isinstance(use, ex.Call):
                others.append(f"given {name}: {'real -> ' * count}real")
            elif sort in ("integer", "real"):
                indices = ",".join("ijlmnopq"[:count])
                word = "random" if may_be_random and sort == "real" else show_sort(sort)
                groups[word].append(f"{name}[{indices}]" if count else name)
        plural = {"integer": "s", "real": "s", "random": ""}
        given = [
            f"given {word}{plural[word] * (len(names) > 1)} {', '.join(names)}"
            for word, names in groups.items()
            if names
        ]
        return given + others


def fenced(lines: list[str]) -> str:
    return "\n".join(["```proof", *lines, "```"])


def require_readable(lines: list[str], has_averages: bool) -> None:
    load(parse_document(fenced(PROCESS * has_averages + lines)))
