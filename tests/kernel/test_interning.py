"""Equal terms are one object, for as long as anything holds them and no longer."""

import sys
import weakref

from proofcheck.kernel import terms


def test_a_term_that_is_made_again_as_it_dies_stays_the_only_one():
    again = []
    term = terms.num(987_654_321)
    watcher = weakref.ref(term, lambda _: again.append(terms.num(987_654_321)))
    del term
    terms.num(987_654_322)
    assert watcher() is None
    assert again[0] is terms.num(987_654_321)


def test_no_python_code_runs_when_a_term_dies():
    """Such code could lose a Ctrl-C, or race with a thread that makes the term again."""
    events = []
    term = terms.num(987_654_323)
    watcher = weakref.ref(term)
    sys.setprofile(lambda _frame, event, _argument: events.append(event))
    del term
    sys.setprofile(None)
    assert watcher() is None
    assert "call" not in events


def test_the_parts_of_a_dead_term_are_freed():
    function = terms.var("f", terms.arrow(terms.REAL, terms.REAL))
    term = terms.num(987_654_324)
    innermost = weakref.ref(term)
    for _ in range(5000):
        term = terms.app(function, term)
    del term
    terms.num(987_654_325)
    assert innermost() is None


def test_a_term_whose_entry_went_before_its_death_was_noted_does_no_harm():
    again = []
    term = terms.num(987_654_326)
    watchers = [weakref.ref(term, lambda _: again.append(terms.num(987_654_326)))]
    del term
    watchers.append(weakref.ref(again[0], lambda _: terms.num(987_654_327)))
    again.clear()
    assert terms.num(987_654_326).value == 987_654_326
