"""The first report on an edit, by itself."""

from proofcheck.prover.tiers import Tier


def first_pass(session, check):
    """What `check` returns if only the quick tiers run, and the first tier that was deferred."""
    found, events = [], []
    session.in_passes([Tier.QUICK_REFUTATION], lambda: found.append(check()), events.append)
    return found[0], events[0].deferred
