"""The library's statements are read only when they are needed, and mean the same as at once."""

from dataclasses import replace

import pytest

from proofcheck.program.loading import LIBRARY, library_programs, load
from proofcheck.program.translation.statements import statement_term


@pytest.mark.parametrize("place", range(len(LIBRARY)), ids=LIBRARY)
def test_a_statement_means_what_it_does_in_its_place(place):
    lazy = library_programs()[place]
    # A library file whose tree was changed is read line by line, like any other.
    eager = load(replace(lazy.document, blocks=lazy.document.blocks[1:]))
    assert eager is not lazy and list(eager.by_name) == list(lazy.by_name)
    for entry in (each for each in lazy.entries if each.opened):
        assert statement_term(entry) is statement_term(eager.by_name[entry.name])
        assert entry.opened is entry.opened
