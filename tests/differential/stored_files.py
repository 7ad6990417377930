"""A generated file, stored with its meaning, so that it outlasts a change to the generator.

A folder has the proof, its import, and `meaning.json`: the values at which the file was compared,
and the truth of each lemma on each possible outcome there.
"""

import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
from agreement import Disagreement, compare_on_run, run_of
from generated_algorithms import arms

from proofcheck import read_document
from proofcheck.runs.judging.fact_collector import on_every_outcome
from proofcheck.runs.judging.quick_check import ALLOWANCE


def store(file, seed, folder):
    """A run may choose the family `q`, so a `default` line keeps it at the values that it had."""
    point = file.point
    entries = " + ".join(f"[i = {i}]*({point.values[f'q[{i}]']})" for i in arms(point))
    folder.mkdir(parents=True, exist_ok=True)
    replace(file, lines=[*file.lines, f"default q[i] = {entries}"]).write(folder)
    outcomes = {
        " ".join(str(point.actions(point).index(action) + 1) for action in outcome.path): {
            lemma.name: [lemma.truth(outcome), lemma.has_a_false_case(outcome)]
            for lemma in file.lemmas
        }
        for outcome, chance in file.outcomes(point)
        if chance
    }
    meaning = {
        "kind": file.kind,
        "seed": seed,
        "values": {name: str(value) for name, value in point.values.items()},
        "with_own_variables": [lemma.name for lemma in file.lemmas if lemma.own],
        "outcomes": outcomes,
    }
    (folder / "meaning.json").write_text(json.dumps(meaning) + "\n", encoding="utf-8")


def compare_stored(folder, session):
    """How many lemmas were compared. Raises `Disagreement`."""
    meaning = json.loads((folder / "meaning.json").read_text(encoding="utf-8"))
    values = {name: Fraction(text) for name, text in meaning["values"].items()}
    program = session.open(read_document(folder / "main.md"))
    try:
        is_violated = _compare_runs(program, meaning, values)
        names = next(iter(meaning["outcomes"].values()))
        for name in names:
            truths = {outcome[name][0] for outcome in meaning["outcomes"].values()}
            is_true = truths.isdisjoint({"false", "undefined"})
            if session.is_proved(program.by_name[name]) and (is_violated(name) or not is_true):
                raise Disagreement(f"{name} is proved, but is false or violated")
            if is_true and is_violated(name) and name not in meaning["with_own_variables"]:
                raise Disagreement(f"{name} is wrongly violated")
    finally:
        session.release()
    return len(names)


def _compare_runs(program, meaning, values):
    """Compares one run, and returns the test for whether a lemma is violated on any."""
    if meaning["kind"] not in ("algorithm", "laws"):
        return lambda _: False
    run = run_of(program, values, meaning["seed"], has_table=meaning["kind"] == "algorithm")
    actions = run.recorded.of_run(program.scope.process.action, 0)
    truths = meaning["outcomes"][" ".join(str(int(action)) for action in actions)]
    for name, (expected, has_false_case) in truths.items():
        if expected != "excluded":
            compare_on_run(run, program.by_name[name], values, expected, has_false_case)
    with np.errstate(all="ignore"):
        facts = on_every_outcome(run.instance, ALLOWANCE)
    return lambda name: facts[name].violation is not None
