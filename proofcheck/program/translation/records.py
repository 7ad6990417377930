"""A file's declarations and results as core records, which is what `certify/` is handed."""

from collections.abc import Iterable, Sequence

from proofcheck.certify import records
from proofcheck.certify.certificates import definedness_in
from proofcheck.certify.obligations import Definedness
from proofcheck.kernel.terms import Term, Var, substitute, var
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Algorithm, Binder, Definition, Process, Quantity, Variable
from proofcheck.program.memoizing import memoize
from proofcheck.program.scope import Hypothesis, Preamble, Scope
from proofcheck.program.translation.denotations import TRANSLATOR, denotation_of
from proofcheck.program.translation.shapes import variable_of
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree


@memoize
def result_of(entry: Entry) -> records.Result:
    assert entry.opened is not None
    own: tuple[records.Given | records.Assumption, ...] = (
        *own_givens(entry.scope),
        *map(_assumption, entry.scope.since(entry.outer)),
    )
    statement = entry.opened.statement
    conclusion, uses = TRANSLATOR.core(statement), uses_of([statement])
    return records.Result(entry.name, setting_of(entry.outer.preamble), own, conclusion, uses)


@memoize
def setting_of(preamble: Preamble) -> records.Setting:
    return records.Setting(tuple(map(_declaration, preamble.items)))


@memoize
def definedness_of(preamble: Preamble) -> Definedness:
    return definedness_in(setting_of(preamble))


def own_givens(scope: Scope) -> list[records.Given]:
    """Those that a result adds to the file's."""
    items = scope.preamble.items
    of_the_file = {item.distribution if isinstance(item, Process) else item for item in items}
    variables = (given for given in scope.givens if isinstance(given, Variable))
    return [_given(variable) for variable in variables if variable not in of_the_file]


def uses_of(
    forms: Iterable[fm.Form], but: Definition | None = None
) -> tuple[records.Definition, ...]:
    """The definitions that the forms name, in the order in which they were written."""
    named = {symbol for form in forms for symbol in form.free if isinstance(symbol, Definition)}
    return tuple(map(definition_of, sorted(named - {but}, key=lambda symbol: symbol.position)))


def _declaration(
    item: Variable | Quantity | Hypothesis | Algorithm | Process,
) -> records.Declaration:
    match item:
        case Hypothesis():
            return _assumption(item)
        case Algorithm():
            return algorithm_of(item)
        case Process(distribution):
            return records.Process(_given(distribution))
    return _given(item)


@memoize
def _assumption(hypothesis: Hypothesis) -> records.Assumption:
    form = hypothesis.form
    return records.Assumption(hypothesis.name, TRANSLATOR.core(form), uses_of([form]))


@memoize
def _given(given: Variable | Quantity) -> records.Given:
    parameters = _parameters(given.parameters)
    uses = uses_of(_ends(given.parameters))
    return records.Given(given.name, denotation_of(given).term, parameters, uses)


@memoize
def definition_of(definition: Definition) -> records.Definition:
    binders = definition.parameters
    return records.Definition(
        definition.name,
        denotation_of(definition).term,
        _parameters(binders),
        uses_of([*_ends(binders), definition.body], but=definition),
        body=_inside(binders, definition.body),
        is_family=definition.indexed,
        counter=_local(definition.counter) if definition.counter else None,
    )


@memoize
def algorithm_of(algorithm: Algorithm) -> records.Algorithm:
    process = algorithm.process
    return records.Algorithm(
        algorithm.name,
        _parameters(algorithm.ranges),
        tuple(_line(algorithm, line) for line in algorithm.source.lines),
        TRANSLATOR.frame(process) if process else None,
        uses_of(texts_of(algorithm)),
    )


def texts_of(algorithm: Algorithm) -> list[fm.Form]:
    """The expressions in its block, as they were written."""
    draws = algorithm.process.draws if algorithm.process else ()
    drawn = {draw.quantity for draw in draws}
    assigned = (quantity for quantity in algorithm.quantities if quantity not in drawn)
    return [
        *_ends(algorithm.ranges),
        *(line for quantity in assigned if not quantity.is_hidden for line in quantity.lines),
        *(form for draw in draws for form in (draw.chance, draw.value, *draw.choice.bounds)),
    ]


@memoize
def _quantity(quantity: Quantity) -> records.Quantity:
    parameters, uses = _parameters(quantity.parameters), uses_of(_ends(quantity.parameters))
    return records.Quantity(quantity.name, denotation_of(quantity).term, parameters, uses)


def _line(algorithm: Algorithm, line: tree.Adversary | tree.Assign | tree.Draw) -> records.Line:
    by_name = {quantity.name: quantity for quantity in algorithm.quantities}
    quantity = by_name[line.name]
    target, binders = _quantity(quantity), quantity.parameters
    match line:
        case tree.Adversary():
            return records.Adversary(target, variable_of(quantity))
        case tree.Assign(initial=True):
            assert quantity.initial is not None
            return records.Start(target, _inside(binders, quantity.initial, "real"))
        case tree.Assign():
            assert quantity.body is not None
            return records.Assignment(target, _inside(binders, quantity.body, quantity.sort))
        case tree.Draw(_, str(source)):
            return records.DrawArm(target, _quantity(by_name[source]))
    assert algorithm.process is not None
    drawn = next(draw for draw in algorithm.process.draws if draw.quantity is quantity)
    if isinstance(line.source, tree.Bernoulli):
        assert isinstance(drawn.chance, fm.If)
        return records.DrawCoin(target, _inside(binders, drawn.chance.then, "real"))
    (choice,), inner = _parameters([drawn.choice]), [*binders, drawn.choice]
    chance, value = _inside(inner, drawn.chance, "real"), _inside(inner, drawn.value, "real")
    return records.DrawTable(target, choice, chance, value)


def _ends(binders: Iterable[Binder]) -> list[fm.Form]:
    return [end for binder in binders for end in binder.bounds]


def _local(variable: Variable) -> Var:
    return var(f"{variable.name} #", variable_of(variable).type)


def _inside(binders: Iterable[Binder], form: fm.Form, sort: ex.Sort | None = None) -> Term:
    """The form's core term, with a local variable for each of the binders."""
    renamed = {variable_of(binder.variable): _local(binder.variable) for binder in binders}
    return substitute(TRANSLATOR.core(form, sort), renamed)


def _parameters(binders: Sequence[Binder]) -> tuple[records.Parameter, ...]:
    parameters = []
    for place, binder in enumerate(binders):
        ends = tuple(_inside(binders[:place], end) for end in binder.bounds)
        parameters.append(records.Parameter(_local(binder.variable), ends))
    return tuple(parameters)
