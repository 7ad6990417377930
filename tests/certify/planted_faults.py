"""Faults in reading a file, each with a file that it misreads and that the prover then accepts.

    python tests/certify/planted_faults.py

Each is planted in a process of its own, which then runs `proofcheck statement`. It is *refused* if
`certify/` raises, and *shown* if what is called proved is printed otherwise than without the fault.
"""

import importlib.machinery
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple


class Fault(NamedTuple):
    """In the module, `old` is replaced by `new`. That bears on the last lemma of `text`."""

    module: str
    old: str
    new: str
    text: str


REFUSED = "certify gave no certificate"
GAME = """given integers n >= 2, k >= 2
algorithm U for t in 1..n, i in 1..k:
    adversary x[t,i]
    S[0] = 0
    P[t,i] = 1/k
    draw A[t] from P[t]
    S[t] = S[t-1] + 1
"""
COINS = """given integer n >= 1
given real c in [0,1]
algorithm U for t in 1..n:
    draw X[t] from Bernoulli(c)
    draw Y[t] from Bernoulli(1/2)
"""
FAMILY = "given integer k >= 2\ngiven reals p[i] for i in 1..k\n"
BUILDER, RESOLVING = "syntax/parsing/builder", "program/reading/resolving"
DECLARATIONS, ALGORITHMS = "program/reading/declarations", "program/reading/algorithms"
TRANSLATOR, ROUNDS = "program/translation/translator", "program/translation/rounds"
DUTIES, RECORDS = "program/translation/duties", "program/translation/records"
DENOTATIONS = "program/translation/denotations"

FAULTS = {
    "a strict sign read as weak": Fault(
        BUILDER, '"≠": "!=",', '"≠": "!=", "<": "<=",', "lemma l: x < x for real x"
    ),
    "a minus read as a plus": Fault(BUILDER, '"–": "-"', '"–": "+"', "lemma l: 1 – 1 = 2"),
    "a numeral rounded": Fault(
        BUILDER, "Fraction(str(token))", "Fraction(round(float(token)))", "lemma l: 0.4 = 0"
    ),
    "a ceiling read as a floor": Fault(
        BUILDER, 'if bracket == "⌊" else "ceil"', "", "lemma l: ⌈x⌉ <= x for real x"
    ),
    "a negation lost": Fault(
        BUILDER, "ex.Not(operand, position=self.place(word))", "operand", "lemma l: not 1 = 1"
    ),
    "an `and` read as an `or`": Fault(
        BUILDER, 'ex.Logic("and"', 'ex.Logic("or"', "lemma l: 1 = 1 and 1 = 2"
    ),
    "an implication turned round": Fault(
        BUILDER, '"->", left, right', '"->", right, left', "lemma l: x > 0 -> x > 1 for real x"
    ),
    "a closed interval read as open": Fault(
        BUILDER, 'each in "[]"', 'each in "]"', "given real x in [0,1]\nlemma l: x > 0"
    ),
    "a range that starts late": Fault(
        BUILDER, "one = ex.Number(Fraction(1)", "one = ex.Number(Fraction(2)",
        "lemma l: i > 1 for i in [5]",
    ),
    "a negative exponent read as positive": Fault(
        "syntax/expressions", "Power(base, -int(", "Power(base, int(", "lemma l: 2^-1 = 2"
    ),
    "a conditional with its branches swapped": Fault(
        BUILDER, "ex.Conditional(then, condition, otherwise,",
        "ex.Conditional(otherwise, condition, then,", "lemma l: (1 if 0 < 1 else 2) = 2",
    ),
    "a filter dropped": Fault(
        BUILDER, "body = ex.Conditional(body, only, neutral, position=body.position)", "pass",
        "lemma l: sum(1 for i in 1..3 if i != 2) = 3",
    ),
    "a real variable read as an integer": Fault(
        "syntax/parsing/binders", 'sort=word or "real"', 'sort="integer"',
        "lemma l: x > 0 -> x >= 1 for real x",
    ),
    "a shifted range": Fault(
        RESOLVING, "binder = Binder(variable, bounds)",
        "binder = Binder(variable, tuple(fm.shifted(e, variable.label == 'q') for e in bounds))",
        "lemma l: q >= 2 for q in 1..3",
    ),
    "a captured name": Fault(
        "program/scope", "ex.fresh_name(name, self.taken)", "name",
        "given integer q >= 5\ndefine m = q\nlemma l: q = m for q in 1..3\n    by definition of m",
    ),
    "a chain that loses its last link": Fault(
        RESOLVING, "fm.both(self._links(scope, expr))",
        "fm.both(list(self._links(scope, expr))[:2])",
        "lemma l: 0 <= 1 <= 2 <= 1",
    ),
    "a conditional expectation given too much": Fault(
        RESOLVING, "fm.Expectation(value, past, process)",
        "fm.Expectation(value, past and fm.shifted(past, 1), process)",
        GAME + "lemma l: E[A[1] | 0] = A[1]",
    ),
    "a state read a round late": Fault(
        RESOLVING, "-lead_of(symbol)", "0",
        "algorithm U for t in 1..3:\n    w[1] = 1\n    w[t+1] = 2\n"
        "lemma l: w[1] = 2 by definition of w",
    ),
    "a dropped conjunct": Fault(
        RESOLVING, 'fm.Logic(connective, read(left, "truth"), read(right, "truth"))',
        'fm.Logic(connective, read(left if "q" not in scope.names else right, "truth"), '
        'read(right, "truth"))',
        "lemma l: q = 2 and q = q for real q",
    ),
    "a dropped hypothesis": Fault(
        DECLARATIONS, "scope = scope.stating(hypothesis)", "pass",
        "given real x\nassume x > 1\nlemma l: x > 0",
    ),
    "a result's own hypothesis left out of the record": Fault(
        RECORDS, "entry.scope.since(entry.outer)", "()",
        "given real x\nlemma l:\n    assume x > 1\n    show x > 0",
    ),
    "a hypothesis made stronger": Fault(
        DECLARATIONS, 'form = resolve(scope, statement, "truth")',
        'form = resolve(scope, statement, "truth")\n'
        "        if getattr(form, 'relation', '') == '>=' and 'q' in scope.names:\n"
        "            form = replace(form, relation='>')",
        "given real q >= 0\nlemma l: q > 0",
    ),
    "a hypothesis on fewer outcomes": Fault(
        DECLARATIONS, "None if scope.algorithm else scope.process", "None",
        "process P for t in 1..2, i in 1..2\ngiven random Z\nassume Z > 0\nlemma l: Z > 0",
    ),
    "a skipped obligation": Fault(
        DUTIES, "if not form.partial:", "if True:", "lemma l: 1/x = 1/x for real x"
    ),
    "a logarithm taken for total": Fault(
        "program/forms", "OPERATORS[operation].domain is not None", "operation == '/'",
        "lemma l: log(x) = log(x) for real x",
    ),
    "an index taken to be in range": Fault(
        "program/forms", "any(parameter.bounds for parameter in self.parameters)", "False",
        FAMILY + "lemma l: p[0] = p[0]",
    ),
    "an empty maximum taken for defined": Fault(
        "program/forms", "return BIG_OPERATORS[reduction].empty is None", "return False",
        "lemma l: 0*max(i for i in 1..0) = 0",
    ),
    "a family's range left out of the record": Fault(
        RECORDS, "parameters = _parameters(given.parameters)",
        "parameters = tuple(records.Parameter(e.variable) for e in _parameters(given.parameters))",
        FAMILY + "lemma l: p[0] = p[0]",
    ),
    "a hypothesis that need not be defined": Fault(
        DUTIES, "for scope, premise in entry.premises", "for scope, premise in ()",
        "given real x\nassume 1/x = 1/x\nlemma l: x = x",
    ),
    "a recursion that need not be defined": Fault(
        DUTIES, "if isinstance(declared, Definition):", "if False:",
        "define f(m: integer) = 1/0 if m <= 0 else f(m-1)\nlemma l: 0*f(0) = 0",
    ),
    "an algorithm that need not be defined": Fault(
        DUTIES, "elif isinstance(declared, Algorithm):", "elif False:",
        GAME + "    Z[t] = 1/x[t,1]\nlemma l: Z[1] = Z[1]",
    ),
    "a recursion that may never end": Fault(
        DECLARATIONS, "        if not descends:", "        if False:",
        "define f(m: integer) = 0 if m <= 0 else f(m)\nassume h: f(1) = 0\nlemma l: 1 = 1",
    ),
    "a definition built from another body": Fault(
        DENOTATIONS, "_constant(symbol, term_of(symbol.body))",
        "_constant(symbol, term_of(fm.ZERO if symbol.name == 'q' else symbol.body))",
        "define q = 1\nlemma l: q = 0 by definition of q",
    ),
    "a narrowed adversary": Fault(
        ROUNDS, "value = app(variable_of(quantity), _PAST, *parameters)",
        "value = app(variable_of(quantity), _PAST, self.t, *[num(1, INT)] * len(parameters[1:]))",
        GAME + "lemma l: 0*x[1,2] = 0",
    ),
    "an adversary that cannot adapt": Fault(
        ROUNDS, "app(variable_of(quantity), _PAST,", "app(variable_of(quantity), START,",
        GAME + "lemma l: 0*x[2,1] = 0",
    ),
    "an adversary that sees this round": Fault(
        ROUNDS, "app(PAST, W, offset(t, -1))", "app(PAST, W, t)",
        "algorithm U for t in 1..2:\n    adversary x[t]\n    draw X[t] from Bernoulli(1/2)\n"
        "lemma l: 1 = 1",
    ),
    "a round that sees the future": Fault(
        ALGORITHMS, "if not (is_state and when == fm.apply(\"-\", now, fm.ONE)):", "if False:",
        "algorithm U for t in 1..2:\n    adversary x[t]\n    Z[t] = x[t+1] if t = 1 else 0\n"
        "lemma l: 1 = 1",
    ),
    "a state that is read a round early": Fault(
        ROUNDS, "return self.updated[use.symbol]", "return self.stand_ins[use.symbol]",
        "algorithm U for t in 1..2:\n    S[0] = 0\n    S[t] = S[t-1] + 1\n    Z[t] = S[t]\n"
        "lemma l: 1 = 1",
    ),
    "a state that starts elsewhere": Fault(
        ROUNDS, 'self.inside.term(start, "real")', "num(1)",
        GAME + "lemma l: S[0] = 1 by definition of S",
    ),
    "a coin with its sides swapped": Fault(
        "program/reading/draws", "fm.If(is_heads, *fm.INDICATED)",
        "fm.If(is_heads, *reversed(fm.INDICATED))",
        COINS + "lemma l: E[X[1] | 0] = 1 - c by draw",
    ),
    "two draws decoded as one": Fault(
        "program/reading/draws", "fm.Use(library[LAST_CHOICE], pair)",
        "fm.Use(library[FIRST_CHOICE], pair)",
        "algorithm U for t in 1..2:\n    draw X[t] from Bernoulli(1/2)\n"
        "    draw Y[t] from Bernoulli(1/2)\nlemma l: X[1] = Y[1] by definition",
    ),
    "a draw that need not be from a distribution": Fault(
        "program/loading", "(process := declared.process) and process.action", "False",
        GAME.replace("1/k", "0") + "lemma l: 1 = 1",
    ),
    "a statement about no outcome": Fault(
        TRANSLATOR, "holds = lam(W, self.core(body))",
        "holds = lam(W, op('->', op('<', ONE, ONE), self.core(body)))",
        GAME + "lemma l: A[1] = A[1]",
    ),
    "an expectation over another horizon": Fault(
        TRANSLATOR, "mean = (*self.frame(process),",
        "mean = (integer(0), *self.frame(process)[1:],",
        GAME + "lemma l: 0*E[A[1]] = 0",
    ),
    "a `with` that changes every entry": Fault(
        "program/reading/changes",
        "value = fm.If(fm.both(conditions), new, value) if conditions else new",
        "value = new", FAMILY + "lemma l: (p[2] with p[1] = 0) = 0",
    ),
    "a `with` that need not meet the hypotheses": Fault(
        "program/forms", "Optimum | Expectation | Under)", "Optimum | Expectation)",
        "given real c > 0\nlemma l: (c with c = 0) = 0",
    ),
    "a minimum that need not be attained": Fault(
        "program/forms", "Optimum | Expectation | Under)", "Expectation | Under)",
        "lemma l: min(exp(x) for real x) = min(exp(x) for real x)",
    ),
    "a maximum read as a minimum": Fault(
        TRANSLATOR, '"larger" if operation == "max"', '"larger" if operation == "min"',
        "lemma l: max(x, 1) <= 1 for real x",
    ),
}  # fmt: skip


def _statement(text, fault_name=""):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file.md")
        path.write_text(f"```proof\n{text}\n```\n", encoding="utf-8")
        command = [sys.executable, __file__, fault_name, str(path)]
        return subprocess.run(command, capture_output=True, encoding="utf-8")


def outcome_of(name):
    """ "refused" or "shown"; or else what happened."""
    text = FAULTS[name].text
    faulty = _statement(text, name)
    if REFUSED in faulty.stderr or "/certify/scope.py" in faulty.stderr:
        assert faulty.returncode != 0 and not faulty.stdout.startswith("# Proved")
        return "refused"
    if faulty.returncode != 0:
        return f"stopped elsewhere: {faulty.stdout}{faulty.stderr}"
    _, *printed = faulty.stdout.splitlines()
    _, *usual = _statement(text).stdout.splitlines() or [""]
    return "shown" if printed != usual else "HIDDEN"


def _plant(fault):
    """The module is changed as it is imported. Nothing that this process finds is stored."""
    loader, wanted = importlib.machinery.SourceFileLoader, Path(f"proofcheck/{fault.module}.py")
    usual = loader.get_code

    def get_code(self, name):
        if Path(self.path).parts[-len(wanted.parts) :] != wanted.parts:
            return usual(self, name)
        source = self.get_source(name)
        assert fault.old in source, f"`{fault.old}` is no longer in {wanted}"
        return self.source_to_code(source.replace(fault.old, fault.new), self.path)

    loader.get_code = get_code
    from proofcheck.syntax import disk_cache

    disk_cache.store.__code__ = (lambda *_: None).__code__
    from proofcheck.certify.certificates import Certifier

    for method in ("certify", "meet"):
        setattr(Certifier, method, _telling(getattr(Certifier, method)))


def _telling(method):
    def told(*arguments):
        try:
            return method(*arguments)
        except Exception:
            print(REFUSED, file=sys.stderr)
            raise

    return told


def main(name=None, path=None):
    if name is None:
        counts = Counter()
        for each in FAULTS:
            print(f"{each}: {(outcome := outcome_of(each))}", flush=True)
            counts[outcome.partition(":")[0]] += 1
        print(dict(counts))
        return int(not counts.keys() <= {"refused", "shown"})
    if name:
        _plant(FAULTS[name])
    from proofcheck.cli.main import main as run

    return run(["statement", path])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
