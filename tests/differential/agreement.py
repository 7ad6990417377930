"""Compares the kernel's terms, the refuter, the runs and the verdicts with a file's own meaning."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
from generated_algorithms import arms
from generated_files import generated, usual_entry
from generated_laws import POLICY
from printed_statements import difference_on_reading_back
from term_values import TermValues, outcome_of

from proofcheck import InputError, Session, Verdict, read_document, record, simulate
from proofcheck.certify.shapes import W
from proofcheck.kernel import KernelError
from proofcheck.program import forms as fm
from proofcheck.program.claims import statement_claim
from proofcheck.program.loading import load
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.duties import obligations_of
from proofcheck.program.translation.statements import statement_term
from proofcheck.prover.budget import LINE_WORK
from proofcheck.refute.answers import evaluate_at
from proofcheck.refute.search import find_counterexample
from proofcheck.runs.judging.fact_collector import on_every_outcome
from proofcheck.runs.judging.quick_check import ALLOWANCE
from proofcheck.runs.numbers import truth
from proofcheck.syntax.documents import parse_document

SEARCH_EFFORT = 0.004
WORK = 400
ON_RUNS = {
    "true": (truth.TRUE, truth.UNKNOWN),
    "false": (truth.FALSE, truth.UNKNOWN),
    "undefined": (truth.UNDEFINED, truth.UNKNOWN),
}


class Disagreement(Exception):
    pass


class HurriedSession(Session):
    """Most generated statements are false, and the full budget would be spent on each in vain."""

    def __init__(self):
        super().__init__(explain=False)

    def is_proved(self, entry):
        self._prover.most_work = WORK
        is_sound = self.attempt(entry).sound
        self._prover.most_work = 5 * WORK
        is_sound = is_sound and all(self.attempt(each).sound for each in entry.requires)
        self._prover.most_work = LINE_WORK
        return is_sound and self.result(entry, root=False).verdict is Verdict.PROVED


def compare(seed, session, folder, file=None):
    """Counts of what was compared. Raises `Disagreement`, with the file's text."""
    file = file or generated(seed)
    try:
        program = session.open(read_document(file.write(folder)))
    except InputError as error:
        return Counter([f"refused: {error.message}"])
    try:
        _compare_orders(file, program, folder)
        for lemma in file.lemmas:
            difference = difference_on_reading_back(program.by_name[lemma.name])
            _require(
                not difference, f"the print of {lemma.name} reads back as another: {difference}"
            )
        return _Comparison(file, program, session, seed).counts()
    except (Disagreement, InputError, KernelError) as error:
        lines = [f"seed {seed}: {error}", *file.imported, "", *file.lines, str(file.point.values)]
        raise Disagreement("\n".join(lines)) from error
    finally:
        session.release()


def _compare_orders(file, program, folder):
    """What a lemma says does not depend on the lemmas above it."""
    other = load(read_document(replace(file, lines=file.other_order).write(folder)))
    for lemma in file.lemmas:
        first, second = (statement_term(each.by_name[lemma.name]) for each in (program, other))
        _require(first is second, f"{lemma.name} says something else in another order")


def _require(condition, what):
    if not condition:
        raise Disagreement(what)


def compare_on_run(run, entry, values, expected, has_false_case):
    """The lemma's truth on the run, at those `values` of its own variables."""
    own = [each for each in entry.scope.givens if each not in entry.outer.givens]
    claim = statement_claim(entry)
    own += [each.variable for each in claim.binders if not each.bounds]
    at = {each: float(values[each.label]) for each in own}
    ranged = [each for each in claim.binders if each.bounds]
    try:
        found = run.evaluate(fm.for_all(ranged, claim.statement, claim.premises), at).item()
    except InputError as error:
        raise Disagreement(f"on a run, {error.message}") from None
    # Over a range, a run reports an undefined case even if a false one comes before it.
    allowed = ON_RUNS[expected] + (truth.UNDEFINED,) * (expected == "false")
    # And a false one, if rounding hides that an earlier one is undefined.
    allowed += (truth.FALSE,) * (expected == "undefined" and has_false_case)
    _require(found in allowed, f"{entry.name} is {expected}, but on a run its truth is {found}")
    return found


def run_of(program, values, seed, has_table):
    """One run at those values. Without a table of rewards, `POLICY` fills any `policy` line."""
    if has_table:
        arms, rounds = range(1, int(values["k"]) + 1), range(1, int(values["n"]) + 1)
        table = [[float(values[f"x[{t},{i}]"]) for i in arms] for t in rounds]
        return record(program, table, values={"u": float(values["u"])}, seed=seed)
    return record(program, **_settings(program, values, seed))


def _settings(program, values, seed):
    settings = {"values": {name: float(values[name]) for name in "nku"}, "seed": seed}
    has_policy = "policy Q" in program.document.source
    return settings | ({"policy": parse_document(POLICY)} if has_policy else {})


class _Comparison:
    def __init__(self, file, program, session, seed):
        self.file, self.program, self.session, self.seen = file, program, session, Counter()
        self.point, self.run, self.facts = file.outcomes(file.point)[0][0], None, {}
        if file.algorithm:
            self._play(seed)
        elif file.laws:
            self._play_laws(seed)

    def _play(self, seed):
        file, values = self.file, self.file.point.values
        rounds = range(1, values["n"] + 1)
        self.run = run_of(self.program, values, seed, has_table=True)
        self._judge_outcomes()
        self.point = replace(file.point, path=tuple(self.run.actions))
        self._quantities(rounds)

    def _play_laws(self, seed):
        file, laws = self.file, self.file.laws
        settings = _settings(self.program, file.point.values, seed)
        self.run = run_of(self.program, file.point.values, seed, has_table=False)
        self._judge_outcomes()
        numbers = self.run.recorded.of_run(self.program.scope.process.action, 0)
        self.point = self._on_path(file.point, numbers)
        possible = [(each, chance) for each, chance in file.outcomes(file.point) if chance]
        _require(self.point.path in [each.path for each, _ in possible], "the run is impossible")
        for (name, meaning), t in product(laws.quantities.items(), range(1, len(numbers) + 1)):
            at = (t, 1)[: len(meaning.takes)]
            text = f"{name}[{','.join(map(str, at))}] = {meaning.at(self.point, *at)}"
            self._require_on_run(text)
        regret = simulate(self.program, exact=True, facts=False, curves=False, **settings).regret
        meant = sum(chance * laws.regret(each) for each, chance in possible)
        _require(abs(regret - meant) < 1e-9, f"the regret is {meant}, and not {regret}")
        self.seen["exact regrets"] += 1

    def _on_path(self, point, numbers):
        """The point with those actions, which are numbered from 1."""
        actions = point.actions(point)
        return replace(point, path=tuple(actions[int(each) - 1] for each in numbers))

    def _numbered(self, point):
        return outcome_of([point.actions(point).index(each) + 1 for each in point.path])

    def _judge_outcomes(self):
        """Takes the run's own values for `q`, where the hypothesis leaves a choice."""
        file = self.file
        for i in arms(file.point):
            if (chosen := self.run.value(f"q[{i}]")) != float(file.point.values[f"q[{i}]"]):
                file.point = file.point.binding(f"q[{i}]", Fraction(chosen))
        _require(file.family_holds(file.point), "on a run, `q` breaks its hypothesis")
        with np.errstate(all="ignore"):
            self.facts = on_every_outcome(self.run.instance, ALLOWANCE)
        _require(not self.facts["U"].violations, "the algorithm is wrongly violated")

    def _quantities(self, rounds):
        """The state on the run is that which the compiled round computed."""
        algorithm = self.file.algorithm
        for t, i in product(rounds, arms(self.point)):
            text = f"S[{t + algorithm.lead},{i}] = {algorithm.score(self.point, t, i)}"
            self._require_on_run(text)

    def _require_on_run(self, text):
        holds = self.run.holds(text)
        _require(holds is not False, f"on a run, {text} is false")
        self.seen[f"states: {'true' if holds else 'unknown'}"] += 1

    def counts(self):
        if self.file.laws and self.file.laws.has_urn:
            distribution = self.session.result(self.program.by_name["U_distribution"], root=False)
            _require(distribution.verdict is Verdict.PROVED, "the standing lemma does not help")
            self.seen[
                f"distributions with a standing lemma, of {len(self.file.laws.draws)} draws"
            ] += 1
        for lemma in self.file.lemmas:
            entry, expected = self.program.by_name[lemma.name], lemma.truth(self.point)
            self._refuter(lemma, statement_claim(entry), expected)
            if expected != "excluded":
                self._terms(lemma, entry)
            if self.run and expected != "excluded":
                self._runs(lemma, entry, expected)
            self._verdict(lemma, entry)
        return self.seen

    def _refuter(self, lemma, claim, expected):
        families = ("q[", {"algorithm": "x[", "process": "P["}.get(self.file.kind, "q["))
        given = ["n", "k", "u", *lemma.own]
        values = self.point.values.items()
        offered = {e: str(value) for e, value in values if e in given or e.startswith(families)}
        if self.file.laws:
            offered |= self._told_draws()
        elif self.run:
            offered |= {f"A[{t + 1}]": str(action) for t, action in enumerate(self.point.path)}
        found = evaluate_at(claim, offered).truth.value
        # The refuter says nothing where a range is empty, or a premise is false.
        allowed = ("unknown", expected, "excluded" if expected == "true" else None)
        _require(found in allowed, f"{lemma.name} is {expected}, but for the refuter it is {found}")
        self.seen[f"refuter: {found}"] += 1

    def _told_draws(self):
        """The run's draws, and the policy after each history, as a student would write them."""
        laws, told = self.file.laws, {}
        for t, action in enumerate(self.point.path, start=1):
            told |= {f"{e}[{t}]": f"row({row})" for e, row in zip(laws.names, action, strict=True)}
        outcomes = self.file.outcomes(self.point) if laws.way == "policy" else ()
        for (each, _), i in product(outcomes, arms(self.point)):
            for t in range(1, len(each.path) + 1):
                columns = zip(laws.names, zip(*each.path[: t - 1], strict=True), strict=False)
                draws = [f"{e} = {', '.join(f'row({r})' for r in rows)}" for e, rows in columns]
                after = f" after {' and '.join(draws)}" if draws else ""
                told[f"Q[{t},{i}]{after}"] = str(laws.policy(each, t, i))
        return told

    def _policy(self, past, t, i):
        if not (1 <= t <= self.point.values["n"] and i in arms(self.point)):
            return Fraction(9)
        before = self._on_path(self.point, map(past, range(1, int(t))))
        return self.file.laws.policy(before, int(t), int(i))

    def _terms(self, lemma, entry):
        """It speaks of all possible outcomes at once."""
        meant = (each for each, chance in self.file.outcomes(self.point) if chance)
        truths = set(map(lemma.truth, meant))
        expected = next(each for each in ("undefined", "false", "true") if each in truths)
        values = self.point.values

        def table(name):
            return lambda _: lambda t: lambda i: values.get(f"{name}[{t},{i}]", Fraction(9))

        free = {"x strategy": table("x"), "P": table("P"), W.name: self._numbered(self.point)}
        free |= {"Q strategy": lambda past: lambda t: lambda i: self._policy(past, t, i)}
        free |= {"x": table("x")(None), "q": lambda i: values.get(f"q[{i}]", Fraction(9))}
        free |= {
            each.name: values.get(each.label) for each in entry.scope.givens if not each.parameters
        }
        outcomes = [self._numbered(each) for each, _ in self.file.outcomes(self.point)]
        terms, statement = TermValues(free, outcomes, [values["y"]]), entry.opened.statement
        if expected == "undefined":
            all_met = all(terms.value(each.term) for each in obligations_of(entry.scope, statement))
            _require(not all_met, f"{entry.name} is undefined, but it meets its obligations")
        else:
            is_true = terms.value(term_of(statement))
            _require(
                is_true == (expected == "true"), f"{entry.name} is {expected}; its term is not"
            )
        self.seen[f"terms: {expected}"] += 1

    def _runs(self, lemma, entry, expected):
        has_false_case = lemma.has_a_false_case(self.point)
        found = compare_on_run(self.run, entry, self.point.values, expected, has_false_case)
        self.seen["runs: unknown" if found == truth.UNKNOWN else f"runs: {expected}"] += 1
        if violation := self.facts[lemma.name].violation:
            point = self.file.point
            # An index that hides a given comes after it, and the lemma goes through its own range.
            for name, value in reversed(violation.indices.items()):
                point = point.binding(name.rstrip("'"), Fraction(value))
            _require(self._fails_at(lemma, point), f"{lemma.name} is wrongly violated")
            self.seen["violations confirmed"] += 1

    def _fails_at(self, lemma, point):
        outcomes = (each for each, chance in self.file.outcomes(point) if chance)
        return any(lemma.truth(each) in ("false", "undefined") for each in outcomes)

    def _verdict(self, lemma, entry):
        is_proved = self.session.is_proved(entry)
        claim = statement_claim(entry)
        example = find_counterexample(claim, self.session.solver, effort=SEARCH_EFFORT)
        if example:
            answer = evaluate_at(claim, example.values).truth.value
            _require(answer in ("false", "undefined"), f"{example.values} is {answer} as an answer")
        if is_proved:
            _require(not example, f"{lemma.name} is proved and refuted")
            _require(not self._fails_at(lemma, self.file.point), f"{lemma.name} is wrongly proved")
            fact = self.facts.get(lemma.name)
            _require(not (fact and fact.violations), f"{lemma.name} is proved and violated")
            self.seen["proved"] += 1
        elif example and (point := self._point_of(example)):
            _require(self._fails_at(lemma, point), f"{lemma.name} is refuted at {example.values}")
            self.seen["counterexamples confirmed"] += 1

    def _point_of(self, example):
        """None if it is too large to enumerate, is irrational, has an adversary that adapts, or
        leaves a line of the algorithm with no value.
        """
        try:
            values = {
                name: Fraction(text) for name, text in example.values.items() if "row" not in text
            }
        except ValueError:
            return None
        sizes = {each: int(values.get(each, self.point.values[each])) for each in "nk"}
        actions = self.point.actions(replace(self.point, values=sizes))
        if len(actions) ** sizes["n"] > 40 or any(each.history for each in example.assignments):
            return None
        cells = [(t + 1, i + 1) for t in range(sizes["n"]) for i in range(sizes["k"])]
        unread = {f"x[{t},{i}]": 0 for t, i in cells}
        unread |= {f"q[{i}]": usual_entry(i) for i in range(1, sizes["k"] + 1)}
        point = replace(self.file.point, values=self.file.point.values | unread | values | sizes)
        return point if not self.file.algorithm or self.file.algorithm.is_defined(point) else None
