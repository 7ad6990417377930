"""Compiles an `algorithm` block to a recursion over the rounds. Trusted, like elaborate.py.

Inside a round, a line sees the outcome only through three things: the earlier actions, the state
that the last round left, and, after the draw, this round's action. So every quantity is adapted
by construction. The equations that the author wrote are then derived as theorems.
"""

from dataclasses import dataclass, replace
from functools import partial

from proofcheck.kernel.terms import (
    INT,
    REAL,
    Const,
    Term,
    Var,
    app,
    arrow,
    define,
    num,
    op,
    substitute,
    var,
)
from proofcheck.language.declarations import (
    ONE,
    ZERO,
    ambient_of,
    function,
    parameters_of,
    require_not_in_library,
    size_of,
)
from proofcheck.language.elaborate import Meaning, elaborate, guarded
from proofcheck.language.scope import Need, Process, Recipe, Scope, Symbol, W
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Definition
from proofcheck.prover.subterms import OUTCOME, START, arguments, head_of, offset
from proofcheck.prover.tactics import equations
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError

MOST_INDICES = 2
LARGEST_LINE = 200_000
# Above the library's definitions and any that the lines use. An adversary's family has height 0.
ALGORITHM_HEIGHT = 1_000
# All the state variables in one function: of the variable's number and its two indices.
STATE = arrow(INT, INT, INT, REAL)
_PAST, _ACTION, _STATE = var("~past", OUTCOME), var("~action", INT), var("~state", STATE)
_SLOTS = (var("~tag", INT), var("~first", INT), var("~second", INT))
_NIL = num(0, INT)
# Marks the name of a state that is read after this round's update.
_NOW = " now"


@dataclass(frozen=True)
class _Quantity:
    """`stand_in` is a variable that the other lines are read with. `symbol` has its ranges."""

    line: tree.Adversary | tree.Assign | tree.Draw
    symbol: Symbol
    stand_in: Var
    body: Meaning | None = None
    initial: Meaning | None = None


def add_algorithm(scope: Scope, algorithm: tree.Algorithm) -> tuple[Scope, tuple[Need, ...]]:
    """The scope with the algorithm's quantities, and the obligations of its lines."""
    _check_header(scope, algorithm)
    scope = scope.claim_name(algorithm.name, algorithm.position)
    reader = _Reader(scope, algorithm)
    for line in algorithm.lines:
        reader.read(line)
    return _Compiler(reader).finish()


def _check_header(scope: Scope, algorithm: tree.Algorithm) -> None:
    rounds = algorithm.binders[0]
    if rounds.low != ONE:
        raise InputError(f"rounds count from 1: `for {rounds.name} in 1..n`.", rounds.position)
    indices = {binder.name for binder in algorithm.binders}
    for binder in algorithm.binders:
        if binder.low is None or binder.name in scope.own:
            message = f"`{binder.name}` must be a new name with a range, such as 1..k."
            raise InputError(message, binder.position)
        for end in ex.bounds(binder):
            if ex.free_names(end) & indices:
                raise InputError("a size must be a plain expression in the givens.", end.position)
            size_of(scope, end)


class _Reader:
    """Reads the lines in order, and checks that each uses only what exists by then."""

    def __init__(self, scope: Scope, algorithm: tree.Algorithm) -> None:
        self.scope, self.algorithm = scope, algorithm
        self.binders = {binder.name: binder for binder in algorithm.binders}
        self.round = algorithm.binders[0].name
        self.quantities: dict[str, _Quantity] = {}
        self.draw: tree.Draw | None = None

    def read(self, line: tree.Adversary | tree.Assign | tree.Draw) -> None:
        earlier = self.quantities.get(line.name)
        if isinstance(line, tree.Assign) and not line.initial and earlier and earlier.initial:
            self._update(line, earlier)
            return
        if line.name in self.binders:
            raise InputError(f"`{line.name}` is already an index.", line.position)
        require_not_in_library(self.scope, line.name, line.position)
        self.scope = self.scope.claim_name(line.name, line.position)
        if isinstance(line, tree.Draw):
            self._check_draw(line)
        elif isinstance(line, tree.Adversary) and self.draw:
            message = "an adversary cannot see this round's action: put it before the draw."
            raise InputError(message, line.position)
        quantity = self._declared(line)
        if isinstance(line, tree.Assign):
            body = self._body(line, quantity)
            quantity = (
                replace(quantity, initial=body) if line.initial else replace(quantity, body=body)
            )
        self.quantities[line.name] = quantity

    def _declared(self, line: tree.Adversary | tree.Assign | tree.Draw) -> _Quantity:
        indices = () if isinstance(line, tree.Draw) else line.indices
        if len(indices) > MOST_INDICES:
            message = f"a quantity may have {MOST_INDICES} indices besides the round."
            raise InputError(message, line.position)
        binders = [self.binders[name] for name in (self.round, *indices)]
        if isinstance(line, tree.Assign) and line.initial:
            binders[0] = replace(binders[0], low=ZERO)
        _, parameters, ranges = parameters_of(self.scope, binders)
        result = INT if isinstance(line, tree.Draw) else REAL
        stand_in = var(f"~{line.name}", arrow(*(each.type for each in parameters), result))
        return _Quantity(line, Symbol(line.name, stand_in, parameters, ranges, True), stand_in)

    def _update(self, line: tree.Assign, state: _Quantity) -> None:
        assert isinstance(state.line, tree.Assign)
        if state.body or line.indices != state.line.indices:
            message = f"`{line.name}` needs one update, with the indices of its initial value."
            raise InputError(message, line.position)
        self.quantities[line.name] = replace(state, body=self._body(line, state))

    def _check_draw(self, line: tree.Draw) -> None:
        source = self.quantities.get(line.distribution)
        if self.draw:
            raise InputError("an algorithm draws at most once in a round.", line.position)
        if source is None or source.initial or len(source.symbol.parameters) != 2:
            message = f"`{line.distribution}` must be computed above, with a round and one index."
            raise InputError(message, line.position)
        assert not isinstance(source.line, tree.Draw)
        if self.binders[source.line.indices[0]].low != ONE:
            raise InputError("actions count from 1, as in `i in 1..k`.", line.position)
        self.draw = line

    def _body(self, line: tree.Assign, own: _Quantity) -> Meaning:
        scope = self.scope
        names = (self.round, *line.indices)
        for name, parameter in list(zip(names, own.symbol.parameters, strict=True))[line.initial :]:
            scope = scope.with_symbol(Symbol(name, parameter, origin=parameter))
        scope = replace(scope, taken=scope.taken | {each.name for each in own.symbol.parameters})
        for name, quantity in () if line.initial else self.quantities.items():
            scope = scope.with_symbol(quantity.symbol)
            if quantity.initial and quantity.body:
                updated = function(quantity.symbol.parameters, quantity.body.term)
                scope = scope.with_symbol(replace(quantity.symbol, name=name + _NOW, term=updated))
        meaning = elaborate(scope, self._timed(line.body, line), REAL)
        if W in meaning.term.free:
            raise InputError("an algorithm's only randomness is its draw.", line.position)
        needs = (
            replace(need, part=_as_written(need.part), condition=_as_written(need.condition))
            for need in meaning.needs
        )
        return Meaning(meaning.term, tuple(needs))

    def _timed(self, expr: ex.Expr, line: tree.Assign) -> ex.Expr:
        """Check the round at which each quantity is read, and mark states that are read updated."""
        everything = {each.name for each in self.algorithm.lines}
        if isinstance(expr, ex.Big | ex.ForAll | ex.Lambda):
            for binder in expr.binders:
                if binder.name == self.round or binder.name in everything:
                    raise InputError(f"`{binder.name}` is already in use.", binder.position)
        expr = ex.map_children(expr, partial(self._timed, line=line))
        if not isinstance(expr, ex.Index | ex.Name | ex.Call) or expr.name not in everything:
            return expr
        quantity, now = self.quantities.get(expr.name), ex.Name(self.round)
        if quantity is None or line.initial:
            message = f"`{expr.name}` has no value yet: the lines of a round run from the top down."
            raise InputError(message, expr.position)
        if not isinstance(expr, ex.Index):
            return expr
        if quantity.initial and expr.arguments[0] == ex.Binary("-", now, ONE):
            return expr
        if expr.arguments[0] == now and (quantity.body or not quantity.initial):
            return replace(expr, name=expr.name + _NOW) if quantity.initial else expr
        when = f"{self.round}-1" if quantity.initial else self.round
        raise InputError(
            f"here `{expr.name}` can be read only at round {when}. To keep a value for a later "
            "round, give it an initial value and an update.",
            expr.position,
        )


def _as_written(expr: ex.Expr) -> ex.Expr:
    expr = ex.map_children(expr, _as_written)
    return replace(expr, name=expr.name.removesuffix(_NOW)) if isinstance(expr, ex.Index) else expr


class _Compiler:
    def __init__(self, reader: _Reader) -> None:
        self.algorithm, self.draw, self.scope = reader.algorithm, reader.draw, reader.scope
        self.quantities = list(reader.quantities.values())
        self.states = [each for each in self.quantities if each.initial]
        for state in self.states:
            if state.body is None:
                raise InputError(f"`{state.line.name}` is never updated.", state.line.position)
        self.t = self.quantities[0].symbol.parameters[0]
        self.k: Term = num(1, INT)
        if self.draw:
            source = reader.quantities[self.draw.distribution].line
            assert not isinstance(source, tree.Draw)
            self.k = size_of(self.scope, ex.bounds(reader.binders[source.indices[0]])[1])
        # With no draw nothing is random, and one outcome stands for all.
        self.outcome = W if self.draw else START
        self.adversaries: dict[Var, Var] = {}
        for each in self.quantities:
            if isinstance(each.line, tree.Adversary):
                type = arrow(OUTCOME, each.stand_in.type)
                self.scope, strategy = self.scope.variable(f"{each.line.name} strategy", type)
                self.scope = replace(self.scope, givens=(*self.scope.givens, strategy))
                self.adversaries[each.stand_in] = strategy

    def _library(self, name: str, *args: Term) -> Term:
        return app(self.scope.library(name, self.algorithm.position), *args)

    def _slot(self, state: _Quantity, values: tuple[Term, ...]) -> tuple[Term, ...]:
        return (num(self.states.index(state), INT), *values, _NIL, _NIL)[:3]

    def _within_round(self) -> dict[Var, Term]:
        """Each quantity as a function of its indices, in terms of past, action and state."""
        values: dict[Var, Term] = {}
        for each in self.quantities:
            parameters = each.symbol.parameters
            if each.initial:
                value = app(_STATE, *self._slot(each, parameters[1:]))
            elif each.body:
                value = substitute(each.body.term, values)
            elif isinstance(each.line, tree.Draw):
                value = _ACTION
            else:
                value = app(self.adversaries[each.stand_in], _PAST, *parameters)
            values[each.stand_in] = function(parameters, value)
            if value.size > LARGEST_LINE:
                raise InputError(
                    "with earlier lines written out, this is too large.", each.line.position
                )
        return values

    def _packed(self, bodies: list[Term]) -> Term:
        """One function of a state variable's number and indices, from a body for each."""
        result: Term = num(0)
        for number, state in reversed(list(enumerate(self.states))):
            indices = dict(zip(state.symbol.parameters[1:], _SLOTS[1:], strict=False))
            chosen = op("=", _SLOTS[0], num(number, INT))
            result = op("if", chosen, substitute(bodies[number], indices), result)
        return function(_SLOTS, result)

    def finish(self) -> tuple[Scope, tuple[Need, ...]]:
        t, name = self.t, self.algorithm.name
        values = self._within_round()
        first = self._packed([each.initial.term for each in self.states if each.initial])
        updates = [substitute(each.body.term, values) for each in self.states if each.body]
        later = function((_PAST, _ACTION, t, _STATE), self._packed(updates))
        ambient = ambient_of(self.scope, [first, later, self.k, *values.values()])
        start = app(define(f"{name} start", function(ambient, first)), *ambient)
        step = app(define(f"{name} step", function(ambient, later)), *ambient)
        state_at = partial(self._library, "state_of", self.k, start, step, W)
        seen = {
            _PAST: self._library("past_of", W, offset(t, -1)),
            _ACTION: self._library("action_of", self.k, W, t),
            _STATE: state_at(offset(t, -1)),
        }
        terms: dict[Var, Term] = {}
        for each in self.quantities:
            parameters = each.symbol.parameters
            if isinstance(each.line, tree.Draw):
                terms[each.stand_in] = self._library("action_of", self.k, W)
                continue
            if each.initial:
                body = state_at(t, *self._slot(each, parameters[1:]))
            else:
                body = substitute(app(values[each.stand_in], *parameters), seen)
            leading = ambient_of(self.scope, [body])
            constant = define(each.line.name, function((*leading, W, *parameters), body))
            terms[each.stand_in] = app(constant, *leading, W)
        return self._scope(terms, values), self._needs(terms)

    def _scope(self, terms: dict[Var, Term], values: dict[Var, Term]) -> Scope:
        scope = self.scope
        for number, each in enumerate(self.quantities):
            term = terms[each.stand_in]
            constant = None if isinstance(each.line, tree.Draw) else head_of(term)
            assert constant is None or isinstance(constant, Const)
            shown = substitute(term, {W: self.outcome})
            scope = scope.with_symbol(replace(each.symbol, term=shown, origin=constant))
            if constant:
                drawn = bool(each.initial) or _ACTION in values[each.stand_in].free
                # A state comes last, since its update is the last word of a round.
                place = len(self.quantities) + number if each.initial else number
                height = 0 if each.body is None else ALGORITHM_HEIGHT + place
                derive = partial(_definition, each, terms, drawn, height)
                ambient = len(arguments(term)) - 1
                scope = scope.with_recipes(Recipe(constant, ambient, True, True, height, derive))
        if self.draw is None:
            return scope
        rounds = ex.bounds(self.algorithm.binders[0])[1]
        p = function([W], scope.symbols[self.draw.distribution].term)
        process = Process(size_of(scope, rounds), self.k, p, rounds, self.draw.name)
        return scope.with_process(process, self.draw.position)

    def _needs(self, terms: dict[Var, Term]) -> tuple[Need, ...]:
        actual = {key: substitute(term, {W: self.outcome}) for key, term in terms.items()}
        needs: list[Need] = []
        for each in self.quantities:
            t, *indices = each.symbol.parameters
            rounds, *ranges = (need.term for need in each.symbol.needs)
            if each.initial:
                needs += guarded(each.initial.needs, *indices, *ranges)
            if each.body:
                inner = [replace(n, term=substitute(n.term, actual)) for n in each.body.needs]
                needs += guarded(inner, t, *indices, rounds, op(">=", t, num(1, INT)), *ranges)
        return tuple(needs)


def _definition(
    quantity: _Quantity, terms: dict[Var, Term], drawn: bool, height: int, context: Context
) -> Definition:
    """The quantity's equations, and which actions it does not depend on."""
    parameters = quantity.symbol.parameters
    value, t = app(terms[quantity.stand_in], *parameters), parameters[0]
    constant, variables = head_of(value), arguments(value)
    assert isinstance(constant, Const)
    heads = (head_of(term) for term in terms.values())
    among = [each for each in heads if isinstance(each, Const) and each.name != "action_of"]
    clauses = []
    if quantity.initial and quantity.body:
        for guard, side in (
            (op("<=", t, _NIL), quantity.initial),
            (op(">", t, _NIL), quantity.body),
        ):
            right = substitute(side.term, terms)
            equation = equations.state_equation(context, value, right, guard, among)
            clauses.append(equations.as_clause(context, equation, [*variables, guard]))
    elif quantity.body:
        sides = (value, substitute(quantity.body.term, terms))
        equation = equations.meeting(*(equations.unfolded(side, among) for side in sides))
        clauses.append(equations.as_clause(context, equation, variables))
    r, a = var("~round", INT), var("~choice", INT)
    guard = op("<" if drawn else "<=", t, r)
    unchanged = equations.unchanged_equation(context, value, W, r, a, guard)
    return Definition(
        constant,
        ambient=variables.index(W),
        height=height,
        equations=tuple(clauses),
        recursive=bool(quantity.initial),
        unchanged=equations.as_clause(context, unchanged, [*variables, r, a, guard]),
    )
