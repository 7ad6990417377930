"""Turns a term that the prover has made into an expression, for messages and drafts."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from proofcheck.certify import foundation
from proofcheck.certify.operators import Operator, one_step, operator_in
from proofcheck.certify.shapes import (
    ONE,
    OUTCOME,
    START,
    ZERO,
    W,
    arguments,
    head_of,
    is_local,
    offset,
    to_real,
)
from proofcheck.kernel.arithmetic import literal_power
from proofcheck.kernel.terms import (
    INT,
    Const,
    Num,
    Op,
    Term,
    Var,
    app,
    num,
    op,
    operands,
    operator_of,
    substitute,
    var,
)
from proofcheck.program import forms as fm
from proofcheck.program.forms import Definition, Quantity, Variable, lead_of
from proofcheck.program.looks import looks_of
from proofcheck.program.scope import Scope
from proofcheck.program.translation.denotations import (
    defined_constants,
    denotation_of,
    frame_of,
    is_possible,
    term_of,
)
from proofcheck.program.translation.shapes import (
    Binding,
    binding,
    constants,
    is_number,
    relation,
    sort_of,
    variable_of,
)
from proofcheck.program.writing import in_full
from proofcheck.syntax import expressions as ex

_CHOICES: dict[Term, str] = {
    foundation.ARG_MAX: "argmax",
    foundation.ARG_MAX_WHERE: "argmax",
    foundation.ARG_MIN: "argmin",
    foundation.ARG_MIN_WHERE: "argmin",
}
_SPARE_NAMES = ("j", "s", "m", "a", "b", "u", "v", "l")


def read_back(scope: Scope, term: Term, like: Iterable[fm.Form] = ()) -> ex.Expr:
    """A term has no bound names and no shorthands, so it takes those of the forms it is `like`."""
    return _TermReader(scope, [part for form in like for part in fm.walk(form)]).read(term)


def _is_known_by_its_term(form: fm.Form) -> bool:
    """Whether it is a shorthand, with no `with` or filter in it: those can vanish from a term."""
    return isinstance(form, fm.Shorthand | fm.Optimum) and not any(
        isinstance(part, fm.Under) or (isinstance(part, fm.Reduce) and part.filtered)
        for part in fm.walk(form)
    )


def with_usual_names(term: Term) -> Term:
    """With the author's own variable for each one at which a binder was opened."""
    opened = (local for local in term.free if is_local(local))
    return substitute(term, {local: var(_name(local), local.type) for local in opened})


def _name(variable: Var) -> str:
    """The author's name for it, without the mark that a local variable or a strategy has."""
    return variable.name.split()[0]


def _number(value: Fraction) -> ex.Expr:
    if value < 0:
        return ex.Negate(_number(-value))
    if (value * 10**200).denominator == 1:
        return ex.Number(value)
    return ex.Binary("/", *(ex.Number(Fraction(part)) for part in value.as_integer_ratio()))


class _TermReader:
    """Reads terms in one scope. Their binders take the `names`, in order, while those last."""

    def __init__(self, scope: Scope, like: Sequence[fm.Form]) -> None:
        self.scope = scope
        self.names = [form.binder.variable.label for form in like if isinstance(form, fm.Binding)]
        self.as_written = {term_of(form): form for form in like if _is_known_by_its_term(form)}
        self.defined = defined_constants(scope.file)
        looks = looks_of(scope.file)
        self.notations = {look for name, look in looks.text.items() if look != name}
        self.frame = frame_of(scope.process) if scope.process else None
        self.givens = {variable_of(given): given for given in scope.givens}
        # The values that the givens have inside the `with`s around the term that is being read.
        self.changed: dict[Var, Term] = {}

    def _changes(self, usual: Term, actual: Term) -> dict[Var, Term]:
        """The givens for which `actual` has other arguments than the same constant has here."""
        pairs = zip(arguments(usual), arguments(actual), strict=False)
        if head_of(usual) is not head_of(actual):
            return {}
        values = {old: new for old, new in pairs if isinstance(old, Var) and old in self.givens}
        return {old: new for old, new in values.items() if new is not self.changed.get(old, old)}

    def _with(self, changes: dict[Var, Term], term: Term) -> ex.Expr:
        outer, self.changed = self.changed, self.changed | changes
        body = self.read(term)
        self.changed = outer
        bound: list[Var] = []
        return ex.changing(body, [self._change(*change, bound) for change in changes.items()])

    def _change(self, given: Var, value: Term, bound: list[Var]) -> ex.Expr:
        """`given = value`, entry by entry. Its indices are new ones, and are added to `bound`."""
        indices, binders = dict[Var, Term](), []
        for parameter in self.givens[given].parameters:
            index, value = self._open(value, given, *bound, *self.givens)
            ends = [self.read(substitute(term_of(end), indices)) for end in parameter.bounds]
            low, high = ends or (None, None)
            binders.append(ex.Binder(_name(index), low, high))
            indices[variable_of(parameter.variable)] = index
            bound.append(index)
        name, names = _name(given), tuple(ex.Name(binder.name) for binder in binders)
        target = ex.Index(name, names) if names else ex.Name(name)
        return ex.ForAll(ex.Compare((target, self.read(value)), ("=",)), tuple(binders))

    def _open(self, function: Term, *beside: Term) -> tuple[Var, Term]:
        assert function.type.argument is not None
        used = {_name(variable) for term in (function, *beside) for variable in term.free}
        used |= {constant.name for constant in constants(function)} | self.notations
        if self.scope.process and self.scope.process.action:
            used.add(self.scope.process.action.name)
        taken = used | self.scope.names.keys()
        spare = next((name for name in _SPARE_NAMES if name not in taken), "j")
        operator = operator_in(function)
        wish = operator.name if operator and operator.name else self.names and self.names.pop(0)
        name = ex.fresh_name(wish or spare, used)
        variable = var(f"{name} #", function.type.argument)
        return variable, app(function, variable)

    def read(self, term: Term) -> ex.Expr:
        if self.as_written and (form := self.as_written.get(with_usual_names(term))):
            return in_full(form)
        operator = operator_in(term)
        return self._operator(operator, term) if operator else self._outermost(term)

    def _operator(self, operator: Operator, term: Term) -> ex.Expr:
        """An obligation's condition is a core term, in which the shorthands still stand."""
        args = arguments(term)
        match operator.kind:
            case "ceil" | "log2" as name:
                spelling: ex.Spelling = "bars" if name == "ceil" else ""
                return ex.Call(name, (self.read(args[0]),), spelling=spelling)
            case "mod":
                return ex.Remainder(*map(self.read, args))
            case "real power" | "power of any base" | "whole power":
                return ex.Raised(*map(self.read, args))
            case "max where" | "min where" as kind:
                return self._choice(kind.removesuffix(" where"), *args)
            case "named" if len(args) == 1:
                return self._function(term)
        return self.read(one_step(term))

    def _outermost(self, term: Term) -> ex.Expr:
        name, args = operator_of(term), arguments(term)
        if isinstance(term, Num):
            return _number(term.value)
        if bound := binding(term):
            return self._binder(bound)
        if power := literal_power(term):
            base, exponent = power
            return ex.Power(self.read(base), exponent)
        if head_of(term) is foundation.INTEGER_POWER and len(args) == 2:
            return ex.Raised(*map(self.read, args))
        if (chosen := _CHOICES.get(head_of(term))) and term.type is INT:
            return self._choice(chosen, *args)
        if head_of(term) in foundation.MINIMISERS.values() and is_number(term):
            return self._minimiser(*args)
        match name, args:
            case "not", [statement] if operands(statement, "forall"):
                return self._negated(self.read(statement))
            case "floor", [operand]:
                return ex.Call(name, (self.read(operand),), spelling="bars")
            case "real", [operand]:
                return self.read(operand)
            case "neg", [operand]:
                return ex.Negate(self.read(operand))
            case "*", [top, factor] if top is not ONE and operands(factor, "inv"):
                return ex.Binary("/", self.read(top), self.read(*arguments(factor)))
            case "+" | "-" | "*", [left, right]:
                return ex.Binary(name, self.read(left), self.read(right))
            case "inv", [bottom]:
                return ex.Binary("/", self.read(ONE), self.read(bottom))
            case "exp" | "log" | "sqrt", [operand]:
                return ex.Call(name, (self.read(operand),))
            case "=" | "!=" | "<" | "<=" | ">" | ">=", [left, right]:
                return ex.Compare((self.read(left), self.read(right)), (name,))
            case "not", [operand]:
                return ex.Not(self.read(operand))
            case "and" | "or" | "->", [left, right]:
                return self._logic(name, left, right)
            case "if", [test, then, otherwise]:
                return self._conditional(test, then, otherwise)
            case "forall", [predicate]:
                return self._for_all(predicate)
        return self._application(term)

    def _logic(self, name: str, left: Term, right: Term) -> ex.Expr:
        first = self.read(left)
        last = left if operator_of(left) != "and" else arguments(left)[1]
        if name == "and" and isinstance(first, ex.Compare) and relation(last) and relation(right):
            middle, end = arguments(right)
            if _same_value(arguments(last)[1], middle):
                sides = (*first.operands, self.read(end))
                return ex.Compare(sides, (*first.operators, operator_of(right)))
        return ex.Logic(name, first, self.read(right))

    def _conditional(self, test: Term, then: Term, otherwise: Term) -> ex.Expr:
        if (then, otherwise) == (ONE, ZERO):
            return ex.Indicator(self.read(test))
        # Integers are compared as integers, even where the value that is chosen is used as a real.
        if relation(test) and (left := arguments(test)[0]).type is INT and to_real(left) is then:
            test = op(operator_of(test), *map(to_real, arguments(test)))
        for name, comparison in (("max", ">="), ("min", "<=")):
            if operands(test, comparison) == (then, otherwise):
                return ex.Call(name, (self.read(then), self.read(otherwise)))
        is_positive = operands(test, ">=") in ((then, ZERO), (then, num(0, INT)))
        if operands(otherwise, "neg") == (then,) and is_positive:
            return ex.Call("abs", (self.read(then),))
        return ex.Conditional(self.read(then), self.read(test), self.read(otherwise))

    def _choice(self, operator: str, low: Term, high: Term, *functions: Term) -> ex.Expr:
        """`functions` are the filter, if there is one, and then the values."""
        variable, value = self._open(functions[-1], low, high, functions[0])
        body = self.read(value)
        if is_filtered := len(functions) > 1:
            body = ex.Conditional(body, self.read(app(functions[0], variable)), _number(Fraction()))
        binder = ex.Binder(_name(variable), self.read(low), self.read(high))
        return ex.Big(operator, body, (binder,), is_filtered)

    def _minimiser(self, inside: Term, objective: Term, *index: Term) -> ex.Expr:
        variable, value = self._open(objective, inside)
        operator = "argmin"
        if negated := operands(value, "neg"):
            operator, value = "argmax", negated[0]
        binder = ex.Binder(_name(variable), sort=sort_of(variable.type))
        only = self.read(app(inside, variable))
        best = ex.OverSet(operator, self.read(value), (binder,), filters=(only,))
        return ex.EntryAt(best, self.read(*index)) if index else best

    def _negated(self, statement: ex.Expr) -> ex.Expr:
        match statement:
            case ex.ForAll(ex.Not(body), binders):
                return ex.OverSet("exists", body, binders)
        return ex.Not(statement)

    def _binder(self, bound: Binding) -> ex.Expr:
        if bound.kind != "expect":
            variable, body = self._open(bound.function, *bound.frame)
            inner = self.read(body)
            low, high = map(self.read, bound.frame)
            binder = ex.Binder(_name(variable), low, high)
            return ex.joined(ex.Big(bound.head.name.removesuffix("_of"), inner, (binder,)))
        rounds, actions, chances, past, outcome = bound.frame
        is_here = outcome is W or (outcome is START and past is num(0, INT))
        if self.frame and (changes := self._changes(app(self.frame.chances, W), app(chances, W))):
            return self._with(changes, bound.of(bound.function))
        own_frame = self.frame and [substitute(part, self.changed) for part in self.frame]
        if [rounds, actions, chances] != own_frame or not is_here:
            return self._application(bound.of(bound.function))
        inner = self.read(app(bound.function, W))
        return ex.expectation(inner, None if outcome is START else self.read(past))

    def _for_all(self, predicate: Term) -> ex.Expr:
        if predicate.type.argument is OUTCOME and (implicit := self._on_outcomes(predicate)):
            return implicit
        variable, body = self._open(predicate)
        ends, body = _split_range(variable, body)
        inner = self.read(body)
        low, high = map(self.read, ends) if ends else (None, None)
        binder = ex.Binder(_name(variable), low, high, sort_of(variable.type))
        return ex.joined(ex.ForAll(inner, (binder,)))

    def _on_outcomes(self, predicate: Term) -> ex.Expr | None:
        """The statement with its outcome left unsaid, unless it is one that an author named."""
        if name := self._is_fixed(predicate):
            return ex.Fixed(name)
        body = app(predicate, W)
        if W in predicate.free or not (W in body.free or self.scope.process):
            return None
        parts, names = operands(body, "->"), list(self.names)
        is_guarded = parts and self.scope.process and parts[0] is is_possible(self.scope.process)
        text = self.read(parts[1] if is_guarded else body)
        if W.name not in ex.free_names(text):
            return text
        self.names = names
        return None

    def _is_fixed(self, predicate: Term) -> str | None:
        for given in self.scope.givens:
            if isinstance(given, Quantity) and arguments(term_of(fm.Fixed(given)))[0] is predicate:
                return given.name
        return None

    def _application(self, term: Term) -> ex.Expr:
        head, args = head_of(term), arguments(term)
        process = self.scope.process
        if head in foundation.MINIMISERS.values():
            return self._function(term)
        if isinstance(head, Const):
            if process and self.frame and len(args) == 3:
                size, subject, when = args
                is_drawn_here = head is foundation.ACTION and (size, subject) == (
                    self.frame.actions,
                    W,
                )
                if process.action and is_drawn_here:
                    return ex.Index(process.action.name, (self.read(when),))
                if head is foundation.IS_KNOWN and size is self.frame.rounds:
                    return ex.Known(self.read(app(subject, W)), self.read(when))
            symbol = self._symbol(head)
            unwritten = len(arguments(denotation_of(symbol).term))
            if term.type.argument and (W in args[unwritten:] or len(args) < unwritten):
                return self._function(term)
            # Another file's givens may have the names of these, but no `with` here changes them.
            is_own = isinstance(symbol, Quantity) or set(symbol.givens) & set(self.scope.givens)
            if is_own and (changes := self._changes(denotation_of(symbol).term, term)):
                return self._function(term) if term.type.argument else self._with(changes, term)
            name, indexed, args = symbol.name, symbol.indexed, args[unwritten:]
            if lead := lead_of(symbol):
                if term.type.argument:
                    return self._function(term)
                args = (_later(args[0], lead), *args[1:])
        elif isinstance(head, Var):
            given = self.givens.get(head)
            name, indexed = _name(head), bool(given and given.indexed)
            if self.changed.get(head, head) is not head:
                name += "_outside"
            args = args[1:] if isinstance(given, Variable) and given.random else args
        elif isinstance(head, Op) and head.name == "choice":
            name, indexed = head.name, False
        else:
            return self._function(term)
        written = tuple(map(self.read, args))
        if not written:
            return ex.Name(name)
        return ex.Index(name, written) if indexed else ex.Call(name, written)

    def _symbol(self, constant: Const) -> Definition | Quantity:
        """One constant can be `f(z)`, and `f` for a given z. The one in sight is meant."""
        symbol = self.scope.names.get(constant.name)
        if isinstance(symbol, Definition) and head_of(denotation_of(symbol).term) is constant:
            return symbol
        return self.defined[constant]

    def _function(self, term: Term) -> ex.Expr:
        variable, body = self._open(term)
        binder = ex.Binder(_name(variable), sort=sort_of(variable.type))
        return ex.Lambda(self.read(body), (binder,))


def _split_range(variable: Var, body: Term) -> tuple[tuple[Term, ...], Term]:
    """The two ends and the `rest`, if the body is `low <= variable -> variable <= high -> rest`."""
    match operands(body, "->"):
        case (lower, inner) if variable.type is INT and operands(inner, "->"):
            upper, rest = arguments(inner)
            match operands(lower, "<="), operands(upper, "<="):
                case (low, first), (second, high) if first is second is variable:
                    if variable not in low.free | high.free:
                        return (low, high), rest
    return (), body


def _later(index: Term, amount: int) -> Term:
    """`index + amount`, with `t - 1 + 1` as `t`."""
    if isinstance(index, Num):
        return num(index.value + amount, INT)
    name, args = operator_of(index), arguments(index)
    if name in ("+", "-") and isinstance(last := args[1], Num):
        return _later(args[0], amount + int(last.value if name == "+" else -last.value))
    return offset(index, amount) if amount else index


def _same_value(first: Term, second: Term) -> bool:
    """In `0 <= k <= x`, the middle is an integer on one side and a real on the other."""
    return is_number(first) and to_real(first) is to_real(second)
