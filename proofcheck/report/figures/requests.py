"""Reads a `figure` line: `figure KIND [SUBJECTS] [CLAUSES] ["caption"]`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from proofcheck.runs import adversaries
from proofcheck.runs.execution.model import Model, model_of
from proofcheck.runs.execution.parameters import constant
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Setting
from proofcheck.syntax.errors import InputError, Position, did_you_mean
from proofcheck.syntax.parser import parse_expression, parse_expressions

MOST_CURVES = 6
MOST_FIGURES = 40
# For each kind, the clauses that it takes, and a line to show when one is written wrongly.
KINDS = {
    "curves": (("for", "where", "with"), "curves exp(z), 1 + z for z in -2..1 where z <= 0"),
    "bound": (("with",), "bound with n = 1000"),
    "regret": (("against", "with"), "regret against bernoulli, switching"),
    "probabilities": (("against", "with"), "probabilities against switching"),
    "gap": (("against", "with"), "gap THEOREM against bernoulli"),
    "run": (("against", "with"), "run P, A, LEMMA against uniform with n = 6, k = 3"),
}
_CLAUSE = re.compile(r"\b(for|where|against|with)\b")
_CAPTION = re.compile(r'"([^"]*)"\s*$')


@dataclass(frozen=True)
class Request:
    """`span` is the variable of `for z in low..high`, with its ends."""

    kind: str
    model: Model
    position: Position
    subjects: tuple[ex.Expr, ...]
    values: Mapping[str, float]
    adversaries: tuple[str, ...]
    span: tuple[str, float, float] | None
    condition: ex.Expr | None
    caption: str

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.subjects if isinstance(each, ex.Name)]


def validate_figures(document: tree.Document) -> None:
    """Raises InputError for a wrong `figure` line, before any work is done."""
    directives = document.directives("figure")
    if len(directives) > MOST_FIGURES:
        message = f"a file may have at most {MOST_FIGURES} figures."
        raise InputError(message, directives[MOST_FIGURES].position)
    for directive in directives:
        request_of(document, directive)


def request_of(document: tree.Document, directive: tree.Directive) -> Request:
    position = directive.position
    caption = _CAPTION.search(directive.text)
    text = " ".join(directive.text[: caption.start() if caption else None].split())
    kind, _, rest = text.partition(" ")
    if kind not in KINDS:
        hint = did_you_mean(kind, KINDS) or f" The kinds are {', '.join(KINDS)}."
        raise InputError(f"there is no figure `{kind}`.{hint}", position)
    model = _model(document, kind, position)
    clauses = _clauses(rest, kind, position)
    # The clauses were cut out of the line, so an error in one points at the line as a whole.
    try:
        request = Request(
            kind,
            model,
            position,
            parse_expressions(clauses[""]) if clauses[""] else (),
            _values(model, clauses.get("with", "")),
            tuple(map(_adversary, clauses["against"].split(","))) if "against" in clauses else (),
            _span(model, clauses["for"]) if "for" in clauses else None,
            parse_expression(clauses["where"]) if "where" in clauses else None,
            " ".join(caption[1].split()) if caption else "",
        )
        _check(request)
    except InputError as error:
        raise InputError(error.message, position) from None
    return request


def _usage(kind: str) -> str:
    return f'write this like `figure {KINDS[kind][1]} "A caption."`.'


def _model(document: tree.Document, kind: str, position: Position) -> Model:
    if document.algorithm:
        return model_of(document)
    if kind != "curves":
        raise InputError(f"a `{kind}` figure needs an `algorithm` block.", position)
    setting = Setting()
    for item in document.items:
        setting = setting.after(item)
    # Curves need only the file's definitions, so an empty algorithm serves.
    return Model(document, tree.Algorithm("", (), ()), replace(setting, assumptions=()))


def _clauses(text: str, kind: str, position: Position) -> dict[str, str]:
    """By keyword, with the subjects under "". A `for` inside brackets belongs to a sum."""
    clauses, keyword, start = {}, "", 0
    for found in _CLAUSE.finditer(text):
        before = text[: found.start()]
        if sum(map(before.count, "([")) == sum(map(before.count, ")]")):
            clauses[keyword] = text[start : found.start()].strip()
            keyword, start = found[1], found.end()
            if keyword in clauses or keyword not in KINDS[kind][0]:
                raise InputError(f"`{keyword}` is out of place: {_usage(kind)}", position)
    return {**clauses, keyword: text[start:].strip()}


def _values(model: Model, text: str) -> dict[str, float]:
    values: dict[str, float] = {}
    for entry in parse_expressions(text) if text else ():
        match entry:
            case ex.Compare((ex.Name(name) as left, value), ("=",)):
                model.require_known(left, model.defaults)
                values[name] = constant(model, value, values)
            case _:
                raise InputError("write `with NAME = NUMBER, ...`.")
    return values


def _adversary(text: str) -> str:
    name = text.strip()
    adversaries.adversary_from(name)
    return name


def _span(model: Model, text: str) -> tuple[str, float, float]:
    parts = re.fullmatch(r"(\w+) in (.+?)\.\.(.+)", text)
    if not parts:
        raise InputError(_usage("curves"))
    variable = parse_expression(parts[1])
    low, high = (constant(model, parse_expression(end), {}) for end in (parts[2], parts[3]))
    if not (isinstance(variable, ex.Name) and -1e100 < low < high - 1e-9 * abs(high) < 1e100):
        raise InputError("the range of a figure goes from a number to a larger one.")
    return variable.name, low, high


def _check(request: Request) -> None:
    kind, model, count = request.kind, request.model, len(request.subjects)
    counts = {"curves": range(1, MOST_CURVES + 1), "gap": range(1, 2), "run": range(1, 20)}
    is_named = kind == "curves" or len(request.names) == count
    if count not in counts.get(kind, range(1)) or not is_named:
        raise InputError(_usage(kind))
    if len(request.adversaries) > (most := MOST_CURVES - 1 if kind == "regret" else 1):
        raise InputError(f"a `{kind}` figure has room for at most {most} after `against`.")
    if kind == "curves":
        if request.span is None:
            raise InputError(_usage(kind))
        for expr in filter(None, (*request.subjects, request.condition)):
            model.require_known(expr, [request.span[0], *model.defaults])
        return
    known = [lemma.name for lemma in model.document.lemmas]
    known += [*model.indices, *model.definitions] if kind == "run" else []
    for name in request.names:
        if name not in known:
            raise InputError(f"this figure cannot show `{name}`.{did_you_mean(name, known)}")
    if kind == "bound" and not (model.bound and model.tuned and model.rate_name):
        raise InputError("a `bound` figure needs a `bound` line and a `tuned` line.")
    if kind == "regret" and not model.regret:
        raise InputError("a `regret` figure needs a `regret` line.")
