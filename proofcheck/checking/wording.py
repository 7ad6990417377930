"""Failures and summaries as plain text, shared by the command line and the pytest plugin."""

from collections import Counter
from collections.abc import Iterable

from proofcheck.checking.results import Counterexample, Failure, Result, Verdict


def failure_lines(failure: Failure) -> list[str]:
    lines = [f"{failure.position}: {failure.message}", f"    {failure.statement}"]
    if failure.counterexample:
        lines += counterexample_lines(failure.counterexample)
    if failure.given:
        heading = "they are:" if failure.kind == "contradictory" else "it was given:"
        lines += [f"  {heading}", *(f"    {fact}" for fact in failure.given)]
    if failure.suggestions:
        options = " or ".join(f"`{each}`" for each in failure.suggestions)
        lines.append(f"  it follows if you also cite {options}.")
    return lines


def counterexample_lines(example: Counterexample) -> list[str]:
    values = ", ".join(f"{name} = {value}" for name, value in example.values.items())
    lines = [f"  counterexample: {values}"] if values else []
    lines += [f"    {side}  is  {value}" for side, value in example.sides if side != value]
    return lines + ([f"    {example.undefined}"] if example.undefined else [])


def waiting_line(result: Result) -> str:
    names = ", ".join(result.waiting_for)
    if result.proved_if_granted:
        return f"its proof is complete, given what was granted: {names}"
    return f"its own lines hold, but it uses what is not proved: {names}"


def status(result: Result) -> str:
    """The verdict, or what is more telling in an exercise."""
    if result.granted:
        return "granted"
    if result.proved_if_granted:
        return "complete"
    is_open = result.verdict is Verdict.UNDECIDED and any(f.kind == "open" for f in result.failures)
    return "open" if is_open else result.verdict.value


def tally(results: Iterable[Result]) -> str:
    counts = Counter(map(status, results))
    return ", ".join(f"{count} {word}" for word, count in counts.items())


def printable(text: str) -> str:
    """A file's text cannot move the cursor or recolour the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)
