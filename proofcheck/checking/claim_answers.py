"""What is said of a settled claim, beyond its verdict."""

from proofcheck.checking.results import Result, Verdict
from proofcheck.syntax import expressions as ex

_COUNTS = frozenset("ijklmnstKMNT")


def pasteable(source: str, result: Result) -> str | None:
    """The claim as a proof block, with the proof that was found in place of `by auto`."""
    found = [line.found for line in result.lines if line.found]
    if result.verdict is not Verdict.PROVED or not found:
        return None
    return source.replace("by auto", found[0].replace("\n", "\n    ")).rstrip()


def perhaps_whole(result: Result) -> list[str]:
    """A claim about x^n is often meant for whole n, and may be false only between them."""
    parts = ex.walk(result.conclusion) if result.conclusion else ()
    exponents = {part.exponent for part in parts if isinstance(part, ex.Raised)}
    names = set[str]().union(*map(ex.free_names, exponents)) & _COUNTS
    reals = (given for given in result.variables if given.is_scalar and given.sort == "real")
    return [given.name for given in reals if given.name in names]
