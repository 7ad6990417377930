"""Derives what the automation may use of a definition or a quantity: its equations, as theorems."""

from typing import cast

from proofcheck.certify.shapes import W, arguments, head_of
from proofcheck.kernel.terms import INT, Const, Var, app, num, op, var
from proofcheck.program.forms import Definition, Quantity, Variable
from proofcheck.program.loading import library_programs
from proofcheck.program.memoizing import memoize
from proofcheck.program.translation.denotations import denotation_of
from proofcheck.program.translation.shapes import constants, variable_of
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Unfolding
from proofcheck.prover.tactics import equations

# Above the library's definitions and any that the lines use. An adversary's family has height 0.
_ALGORITHM_HEIGHT = 1_000


def constant_of(symbol: Definition | Quantity) -> Const:
    return cast(Const, head_of(denotation_of(symbol).term))


@memoize
def _height(symbol: Definition | Quantity) -> int:
    if isinstance(symbol, Quantity):
        # A state comes last, since its update is the last word of a round.
        quantities = symbol.algorithm.quantities
        place = quantities.index(symbol) + len(quantities) * (symbol.role == "state")
        return _ALGORITHM_HEIGHT + place if symbol.body else 0
    inside = constants(constant_of(symbol).body)
    library = library_programs()[-1].vocabulary
    near = (used for used in symbol.mentions if not isinstance(used, Variable))
    below = {*near, *(library[used.name] for used in inside if used.name in library)}
    return 1 + max((_height(used) for used in below if constant_of(used) in inside), default=0)


def unfolding_of(symbol: Definition | Quantity, context: Context) -> Unfolding:
    if isinstance(symbol, Quantity):
        return _of_quantity(symbol, context)
    denoted, constant = denotation_of(symbol), constant_of(symbol)
    leading = cast(tuple[Var, ...], arguments(denoted.term))
    variables = (*leading, *denoted.parameters)
    if symbol.counter:
        count, (step,) = variable_of(symbol.counter), denoted.sides
        clauses = equations.recursive_equations(context, constant, variables, count, step)
    else:
        clauses = [equations.explicit_equation(context, constant, variables)]
    ambient = len(leading) - (W in leading)
    return Unfolding(constant, ambient, _height(symbol), tuple(clauses), bool(symbol.counter))


def _of_quantity(quantity: Quantity, context: Context) -> Unfolding:
    """Its equations, and which actions it does not depend on."""
    denoted, constant = denotation_of(quantity), constant_of(quantity)
    ambient, t = arguments(denoted.term)[:-1], denoted.parameters[0]
    variables = (*ambient, W, *denoted.parameters)
    value = app(constant, *variables)
    among = [constant_of(other) for other in quantity.algorithm.quantities if other.role != "draw"]
    clauses = []
    if quantity.role == "state":
        for relation, side in zip(("<=", ">"), denoted.sides, strict=True):
            guard = op(relation, t, num(0, INT))
            equation = equations.state_equation(context, value, side, guard, among)
            clauses.append(equations.as_clause(context, equation, [*variables, guard]))
    elif quantity.body:
        sides = (equations.written_out(side, among) for side in (value, *denoted.sides))
        clauses.append(equations.as_clause(context, equations.meeting(*sides), variables))
    r, a = var("~round", INT), var("~choice", INT)
    is_drawn = quantity.role == "state" or context.constant("action_of") in constants(constant.body)
    guard = op("<" if is_drawn else "<=", t, r)
    unchanged = equations.unchanged_equation(context, value, W, r, a, guard)
    return Unfolding(
        constant,
        len(ambient),
        _height(quantity),
        tuple(clauses),
        recursive=quantity.role == "state",
        unchanged=equations.as_clause(context, unchanged, [*variables, r, a, guard]),
        written_out=tuple(map(constant_of, denoted.reads_updated)),
    )
