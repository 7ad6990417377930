"""However many cores share the search, a check says the same."""

import json

import pytest

from proofcheck.cli import sharing
from proofcheck.cli.main import main
from proofcheck.syntax.documents import shipped_file

pytestmark = pytest.mark.own_processes
LEMMAS = """```proof
given reals a > 0, b > 0
lemma first: 1 + a <= exp(a) by exp_tangent
lemma false_one: exp(a) <= 1 + a
lemma leaning: exp(a) <= 2 + a by false_one
lemma found: 2*a <= exp(a) by auto
lemma roots: sqrt(a*b) = sqrt(a)*sqrt(b)
lemma last: log(a*b) <= a + b - 2 by log_tangent(x = a), log_tangent(x = b)
```
"""


@pytest.fixture
def said(monkeypatch, capsys):
    """The verdicts on that many cores, and the results whose proofs came from a helper."""
    proof_from, shared = sharing.proof_from, set()

    def once_the_helpers_are_done(helpers, document, entry):
        for helper in helpers:
            helper.message(10_000, wait=True)
        if packed := proof_from(helpers, document, entry):
            shared.add(entry.name)
        return packed

    def check(path, cores):
        monkeypatch.setattr(sharing, "usable_cores", lambda: cores)
        code = main(["check", str(path), "--json", "--no-runs"])
        results = json.loads(capsys.readouterr().out)["results"]
        return code, [(result["name"], result["verdict"], result["failures"]) for result in results]

    monkeypatch.setattr(sharing, "proof_from", once_the_helpers_are_done)
    return check, shared


def test_a_helper_changes_no_verdict(said, tmp_path):
    check, shared = said
    (path := tmp_path / "lemmas.md").write_text(LEMMAS, encoding="utf-8")
    alone = check(path, cores=1)
    assert alone[0] == 1 and not shared
    assert check(path, cores=2) == alone
    assert shared == {"first", "leaning", "roots", "last"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["exp3", "ucb", "lower-bound"])
def test_a_shipped_proof_on_four_cores(said, name):
    check, shared = said
    alone = check(shipped_file(name), cores=1)
    assert check(shipped_file(name), cores=4) == alone
    assert alone[0] == 0 and len(shared) >= 10
