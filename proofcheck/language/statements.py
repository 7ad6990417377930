"""A result's statement and hypotheses, printed back from the kernel's terms."""

from proofcheck.language.elaborate import closed
from proofcheck.language.entries import Entry
from proofcheck.language.readback import read_back
from proofcheck.prover.proofs.attempts import distribution_text
from proofcheck.prover.subterms import constant_name
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import lemma_claims, written_out
from proofcheck.syntax.printer import Printer


def conclusion_of(entry: Entry, with_own_hypotheses: bool = False) -> ex.Expr:
    assert entry.opened is not None
    if not isinstance(entry.source, tree.Lemma):
        return distribution_text(entry)
    own = entry.scope.hypotheses[len(entry.outer.hypotheses) :] if with_own_hypotheses else ()
    term = closed(entry.opened.statement, [each.term for each in own])
    written = () if own else [written_out(entry.source.statement, dict(entry.lets))]
    return read_back(entry.scope, term, written)


def hypotheses_of(entry: Entry) -> tuple[ex.Expr, ...]:
    """The file's hypotheses, and then the result's own."""
    setting = entry.setting
    if isinstance(entry.source, tree.Lemma):
        setting = lemma_claims(entry.source, setting)[0].setting
    terms = [each.term for each in entry.scope.hypotheses]
    if entry.scope.process:
        terms = [term for term in terms if constant_name(term) != "is_process"]
    texts = [[text] for text in setting.assumptions] + [[]] * len(terms)
    return tuple(
        read_back(entry.scope, term, text) for term, text in zip(terms, texts, strict=False)
    )


def sentence(entry: Entry, printer: Printer) -> str:
    """The conclusion alone."""
    if entry.opened:
        return printer.show(conclusion_of(entry))
    if isinstance(entry.source, tree.Algorithm):
        return f"every quantity of {entry.source.name} is defined"
    if isinstance(entry.source, tree.Define):
        return f"{printer.name(entry.source.name)} is defined"
    return f"the hypothesis on line {entry.position.line} is defined"
