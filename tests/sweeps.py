"""Leaves most cases of a costly test to `pytest -m slow`, and keeps a few in the default run."""

import pytest


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def slow_except(cases, *quick):
    cases = list(cases)
    assert all(each in cases for each in quick)
    return [each if each in quick else slow(each) for each in cases]
