"""Two terms of an `argmax` are equal, whatever their rounding, if they read the same numbers."""

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity, Variable
from proofcheck.program.transforms import substituted, unfolded


def inputs_by(index: Variable, term: fm.Form) -> list[fm.Form] | None:
    """The entries through which alone the term depends on the index, if they can be listed."""
    found: list[fm.Form] = []
    pending = [unfolded(term)]
    while pending:
        match part := pending.pop():
            case _ if index not in part.free:
                continue
            case fm.Use(Quantity(role="computed", body=line) as quantity, arguments) if line:
                variables = (each.variable for each in quantity.parameters)
                values = dict(zip(variables, arguments, strict=True))
                pending.append(unfolded(substituted(line, values)))
            case fm.Use() if part.sort != "truth":
                found.append(part)
            case fm.Shorthand():
                pending.append(part.meaning)
            case fm.Apply() | fm.Power() | fm.If() | fm.Compare() | fm.Logic() | fm.Not():
                pending += fm.children(part)
            case _:
                return None
    return list(dict.fromkeys(found))
