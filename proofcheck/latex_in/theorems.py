"""Turns a theorem of the notes into the lines of a `proof` block."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from proofcheck.latex_in.formulas import read_hypotheses, read_statement, read_term, tokenized
from proofcheck.latex_in.names import Vocabulary, whole_names
from proofcheck.latex_in.prose import Theorem
from proofcheck.latex_in.punctuation import tidied
from proofcheck.latex_in.results import Result, comment, require_readable
from proofcheck.latex_in.sentences import Sentence, sentences_of
from proofcheck.latex_in.tokens import (
    LABEL,
    RELATIONS,
    VERBS,
    Tokens,
    after_scripts,
    find,
    outside,
    split,
)
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import SUM, Printer, show, subject_of

_REMARKS = ("@(", "@[", "@by", "@since", "@because", "@using", "@as", "@from")
_ARROWS = (r"\implies", r"\iff", "@and", "@so", "@hence")
_COUNTERS = frozenset("aijst")
_ZERO = ex.Number(Fraction(0))


class Drafter:
    """`counts` has how many statements, hypotheses and links there were, and how many were read."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.counts = Counter[str]()
        self.results: list[Result] = []
        self._names = Counter[str]()

    def lines(self, theorem: Theorem) -> list[str]:
        """A result for each formula that it claims. The first that is read gets the proof."""
        sentences, lines, displays = sentences_of(theorem.pieces), list[str](), theorem.displays
        claiming = [place for place, each in enumerate(sentences) if each.claims]
        if not claiming:
            self.counts["statements"] += 1
            text = " ".join(each.text for each in sentences)
            lines += comment("statement", text, "No formula in it is plainly what it claims.")
        for place in claiming:
            # Of the others, a later one counts only if nothing is claimed after it.
            near = sentences[: None if place == claiming[-1] else place + 1]
            said = [each for each in near if each is sentences[place] or not each.claims]
            for claim in sentences[place].claims:
                self.counts["statements"] += 1
                try:
                    lines += self._claimed(theorem, said, sentences[place], claim, displays)
                    self.counts["statements read"] += 1
                    displays = []
                except InputError as error:
                    lines += comment("statement", sentences[place].text, error.message)
        return lines + self._without_statement(theorem, displays)

    def _claimed(
        self, theorem: Theorem, said: list[Sentence], own: Sentence, claim: str, displays: list[str]
    ) -> list[str]:
        if own.is_doubtful:
            raise InputError("Its words may change what its formula claims.")
        result = Result(self.vocabulary)
        statement = read_statement(self._tokens(claim), self.vocabulary)
        result.admit(statement)
        self._assume(result, theorem, said, ex.free_names(statement))
        for display in displays:
            self._chains(result, display)
        return self._written(result, theorem, statement)

    def _without_statement(self, theorem: Theorem, displays: list[str]) -> list[str]:
        """Each chain of a result that was not read stands as a lemma of its own."""
        lines = []
        said = sentences_of(theorem.pieces)
        for display in displays:
            result = Result(self.vocabulary)
            self._chains(result, display)
            if result.parts:
                statement = result.parts[0]
                self._assume(result, theorem, said, ex.free_names(statement))
                with suppress(InputError):
                    lines += self._written(result, replace(theorem, kind="step"), statement)
                    continue
            self.counts["links"] += result.counts["links"]
            lines += [e for e in result.proof if e.startswith("#")] or comment("display", display)
        return lines

    def _written(self, result: Result, theorem: Theorem, statement: ex.Expr) -> list[str]:
        kind = theorem.kind.lower()
        word = next((each for each in ("theorem", "corollary", "step") if each in kind), "lemma")
        label = re.sub(r"[^A-Za-z0-9]+", "_", theorem.label.rpartition(":")[2]).strip("_")[:40]
        stem = f"{word}_{label}" if label else word
        name = stem if label else f"{stem}_1"
        while name in self._names:
            self._names[stem] += 1
            name = f"{stem}_{self._names[stem]}"
        lines = result.lines(f"{word.replace('step', 'lemma')} {name}", statement)
        require_readable(lines, result.has_averages)
        self._names[name] += 1
        self.counts += result.counts
        self.results.append(result)
        return [*lines, ""]

    def _tokens(self, latex: str) -> Tokens:
        return tokenized(latex, self.vocabulary)

    def _assume(
        self, result: Result, theorem: Theorem, said: list[Sentence], free: set[str]
    ) -> None:
        for text in theorem.assumptions:
            result.context += comment("an assumption above, if it applies", text)
        for sentence in said:
            if sentence.has_more_words or sentence.is_doubtful:
                result.context += comment("anything that is assumed in the words of", sentence.text)
                result.counts["sentences"] += 1
            for latex, ranges in [] if sentence.is_doubtful else sentence.hypotheses:
                try:
                    # A range that is said only of other hypotheses adds nothing.
                    if latex not in sentence.ranges or self._subjects(latex) & free:
                        self._hypothesis(result, latex, ranges, free)
                except InputError as error:
                    result.context += comment("hypothesis", latex, error.message)
                    result.counts["hypotheses"] += 1

    def _hypothesis(self, result: Result, latex: str, ranges: list[str], free: set[str]) -> None:
        """`free` has the names that the result's statement speaks of."""
        tokens = tidied(self._tokens(latex))
        if find(tokens, VERBS) is None and after_scripts(tokens, 1) >= len(tokens):
            # A name is introduced. If it is an index, it is in its range.
            if (span := self.vocabulary.range_of("".join(tokens))) and span.name in free:
                low, high = ex.bounds(span)
                entry = ex.Compare((low, ex.Name(span.name), high), ("<=", "<="), spelling="range")
                _add_hypotheses(result, [entry])
            return
        statements, sorts = read_hypotheses(tokens, self.vocabulary)
        for entries in ranges:
            names = self._subjects(entries) & set[str]().union(*map(ex.free_names, statements))
            if doubtful := sorted(names & free - _indices(statements)):
                raise InputError(f"Is it meant for every `{doubtful[0]}`, or for the one below?")
            tokens = [*tokens, "@for", *self._tokens(entries)] if names else tokens
        statements, sorts = read_hypotheses(tokens, self.vocabulary)
        if loose := sorted(_indices(statements) & _COUNTERS - free):
            raise InputError(f"Is it meant for every `{loose[0]}`? It needs a range.")
        result.sorts |= {getattr(each.subject, "name", ""): each.sort for each in sorts}
        _add_hypotheses(result, statements)

    def _subjects(self, entries: str) -> set[str]:
        """The names that a range is about."""
        statements, sorts = read_hypotheses(self._tokens(entries), self.vocabulary)
        subjects = [*map(subject_of, statements), *(each.subject for each in sorts)]
        return {each.name for each in subjects if isinstance(each, ex.Name)}

    def _chains(self, result: Result, display: str) -> None:
        try:
            chains = _chains_in(self._tokens(display))
        except InputError as error:
            result.proof += comment("display", display, error.message)
            result.counts["links"] += 1
            return
        for chain in chains:
            if find(chain, ("@for", "@if", ",", r"\in", "!=", r"\implies")) is None:
                self._links(result, chain)
                continue
            result.counts["links"] += 1
            try:
                result.admit(statement := read_statement(chain, self.vocabulary))
                result.proof.append(f"have {show(statement)}   by ?")
                result.counts["links read"] += 1
            except InputError as error:
                result.proof += comment("line", _typed(chain), error.message)

    def _links(self, result: Result, chain: Tokens) -> None:
        """A side that is not read is left as a `?`."""
        signs = [token for _, token in outside(chain) if token in RELATIONS]
        sides, notes = list[ex.Expr](), list[list[str]]()
        for tokens in split(chain, RELATIONS):
            try:
                side = read_term(tokens, self.vocabulary)
                trial = replace(result, uses=dict(result.uses), parts=[])
                trial.admit(ex.Compare((side, _ZERO), ("=",)))
                result.uses, note = trial.uses, []
            except InputError as error:
                side, note = ex.Hole(), comment("expression", _typed(tokens), error.message)
            sides.append(side)
            notes.append(note)
        links = [ex.Compare((sides[e], sides[e + 1]), (sign,)) for e, sign in enumerate(signs)]
        read = [each for each in links if not ex.has_hole(each)]
        result.counts.update({"links": max(len(links), 1), "links read": len(read)})
        if not read:
            why = next((note[-1][1:].strip() for note in notes if note), "It compares nothing.")
            result.proof += comment("line", _typed(chain), why)
            return
        result.parts += [*read, *sides]
        result.proof += [*notes[0], Printer().show(sides[0], SUM)]
        for sign, side, note in zip(signs, sides[1:], notes[1:], strict=True):
            result.proof += [*note, f"    {sign} {Printer().show(side, SUM)}   by ?"]


def _indices(statements: list[ex.Expr]) -> set[str]:
    """The free names that stand in an index."""
    found = set[str]()
    for statement in statements:
        entries = (part for part in ex.walk(statement) if isinstance(part, ex.Index))
        found |= set[str]().union(*map(whole_names, entries)) & ex.free_names(statement)
    return found


def _add_hypotheses(result: Result, statements: list[ex.Expr]) -> None:
    for statement in statements:
        result.admit(statement)
        result.context.append(f"assume {show(statement)}")
        result.counts.update(["hypotheses", "hypotheses read"])


def _chains_in(tokens: Tokens) -> list[Tokens]:
    """Its formulas, without the remarks at the ends of its rows."""
    kept: Tokens = []
    for row in split([token for token in tokens if token != LABEL], ("\\\\",)):
        row = tidied(row[: find(row, _REMARKS)])
        starts_anew = any(each in _ARROWS for each in row[:1])
        kept += [",", *row[1:]] if starts_anew else [r"\quad", *row]
    chains: list[Tokens] = []
    for part in filter(None, split(tidied(kept), ",")):
        is_range_of_last = ".." in part or find(part, (r"\in",)) or part[0] == "@for"
        if chains and (is_range_of_last or "@for" in chains[-1] or find(chains[-1], VERBS) is None):
            chains[-1] += [",", *part]
        else:
            chains.append(part)
    return chains


def _typed(tokens: Tokens) -> str:
    """Near enough to what was typed for a reader to find it in the prose."""
    text = " ".join(each.removeprefix("@") for each in tokens)
    return re.sub(r"(?<=[({[_^]) | (?=[]{})_^,])", "", text)
