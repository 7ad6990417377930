"""What a proof file says about running it: the algorithm's parts, and the five directives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.builder import check_size
from proofcheck.syntax.claims import Setting
from proofcheck.syntax.errors import InputError, Position, did_you_mean
from proofcheck.syntax.parser import parse_expression, parse_expressions

ONE = ex.Number(Fraction(1))


@dataclass(frozen=True)
class Model:
    """A file with an algorithm. `setting` is all that the file declares outside its results."""

    document: tree.Document
    algorithm: tree.Algorithm
    setting: Setting

    @property
    def round(self) -> ex.Binder:
        return self.algorithm.binders[0]

    @cached_property
    def binders(self) -> dict[str, ex.Binder]:
        return {binder.name: binder for binder in self.algorithm.binders}

    @cached_property
    def definitions(self) -> dict[str, tree.Define]:
        return {definition.name: definition for definition in self.setting.definitions}

    @cached_property
    def families(self) -> dict[str, tree.Adversary]:
        lines = self.algorithm.lines
        return {line.name: line for line in lines if isinstance(line, tree.Adversary)}

    @cached_property
    def initial(self) -> dict[str, tree.Assign]:
        """The first line of each state variable."""
        lines = self.algorithm.lines
        return {line.name: line for line in lines if isinstance(line, tree.Assign) and line.initial}

    @cached_property
    def equations(self) -> dict[str, tree.Assign]:
        """The line that gives each quantity its value in a round, updates of states included."""
        lines = (line for line in self.algorithm.lines if isinstance(line, tree.Assign))
        return {line.name: line for line in lines if not line.initial}

    @cached_property
    def draw(self) -> tree.Draw | None:
        return next((line for line in self.algorithm.lines if isinstance(line, tree.Draw)), None)

    @cached_property
    def indices(self) -> dict[str, tuple[str, ...]]:
        """Every quantity of the algorithm, in the order of a round, with its other indices."""
        return {
            line.name: () if isinstance(line, tree.Draw) else line.indices
            for line in self.algorithm.lines
            if not (isinstance(line, tree.Assign) and line.initial)
        }

    @cached_property
    def after_draw(self) -> frozenset[str]:
        """The quantities whose value in a round may depend on that round's action."""
        names = list(self.indices)
        later = names[names.index(self.draw.name) :] if self.draw else []
        return frozenset(later).difference(self.families)

    @cached_property
    def scalars(self) -> dict[str, str]:
        """The sort of each number that the file, or else one of its results, takes as given."""
        entries = (entry for lemma in self.document.lemmas for entry in lemma.context)
        local = [v for entry in entries if isinstance(entry, tree.Given) for v in entry.variables]
        own = {variable.name for variable in self.setting.variables}
        variables = (*self.setting.variables, *(each for each in local if each.name not in own))
        return {each.name: str(each.sort) for each in variables if is_scalar(each)}

    @cached_property
    def payoff(self) -> tuple[str, bool] | None:
        """The family that the adversary's table feeds, and whether it holds losses."""
        directives = (*self.document.directives("rewards"), *self.document.directives("losses"))
        by_arm = [name for name, family in self.families.items() if len(family.indices) == 1]
        if not (directive := _only(directives)):
            return (by_arm[0], False) if by_arm else None
        match parse_expression(directive.text, directive.position):
            case ex.Name(name) if name in by_arm:
                return name, directive.keyword == "losses"
        message = f"`{directive.keyword}` names an adversary family indexed by round and arm."
        raise InputError(message + did_you_mean(directive.text, by_arm), directive.position)

    @cached_property
    def arm(self) -> ex.Binder | None:
        """The range of the draw, or with no draw that of the rewards."""
        name = self.draw.distribution if self.draw else self.payoff and self.payoff[0]
        return self.binders[self.indices[name][0]] if name else None

    @property
    def rounds_name(self) -> str | None:
        return _size_name(self.round)

    @property
    def arms_name(self) -> str | None:
        return _size_name(self.arm) if self.arm else None

    @cached_property
    def rate_name(self) -> str | None:
        """The first tuned real parameter, or else the first real one that the algorithm needs."""
        names = (*self.tuned, *self.needed)
        return next((name for name in names if self.scalars.get(name) == "real"), None)

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The givens without which the algorithm cannot run, in the file's order."""
        lines = (*self.initial.values(), *self.equations.values())
        names = self.mentioned(ex.ForAll(line.body, self.algorithm.binders) for line in lines)
        return tuple(each.name for each in self.setting.variables if each.name in names)

    @cached_property
    def tuned(self) -> dict[str, ex.Expr]:
        return self._assignments("tuned")

    @cached_property
    def defaults(self) -> dict[str, ex.Expr]:
        return self._assignments("default")

    @cached_property
    def regret(self) -> ex.Expr | None:
        return self._measure("regret")

    @cached_property
    def bound(self) -> ex.Expr | None:
        bound = self._measure("bound")
        if bound is not None and self.is_random(bound):
            message = "the bound may depend on sizes and parameters, but not on a run."
            raise InputError(message, bound.position)
        return bound

    def mentioned(self, expressions: Iterable[ex.Expr]) -> set[str]:
        """The free names of the expressions, and of the definitions that they use."""
        names: set[str] = set()
        pending = set[str]().union(*map(ex.free_names, expressions))
        while pending:
            names.add(name := pending.pop())
            if definition := self.definitions.get(name):
                pending |= ex.free_names(ex.Lambda(definition.body, definition.parameters)) - names
        return names

    def is_random(self, expr: ex.Expr, fixed: Iterable[str] = ()) -> bool:
        """Whether the expression reads a quantity of the algorithm other than the `fixed` ones."""
        return not self.mentioned([expr]).difference(fixed).isdisjoint(self.indices)

    def unfolded(self, expr: ex.Expr) -> ex.Expr:
        """The expression with the definitions written out, except for recursive ones."""
        for definition in reversed(self.setting.definitions):
            name, body = definition.name, definition.body
            if name in ex.free_names(expr) and name not in ex.free_names(body):
                value = ex.Lambda(body, definition.parameters) if definition.parameters else body
                expr = ex.substitute(expr, {name: value})
                check_size(expr)
        return expr

    def stays_within(self, expr: ex.Expr, index: str) -> bool:
        """Whether the expression plainly reads no round later than the one that `index` names."""
        rounds = (ex.Name(index), ex.Binary("-", ex.Name(index), ONE))
        for part in ex.walk(self.unfolded(expr)):
            match part:
                case ex.Index(name, (first, *_)) if name in self.indices and first not in rounds:
                    return False
                case ex.Index(name) | ex.Call(name) if name in self.definitions:
                    return False
                case ex.Big(binders=binders) | ex.ForAll(binders=binders):
                    if any(binder.name == index for binder in binders):
                        return False
                case ex.Expectation() | ex.Probability() | ex.Known():
                    return False
        return True

    def is_multiplicative(self, state: str) -> bool:
        """Whether a state is multiplied or is an exponential, and so may leave the floats."""

        def has_factor(expr: ex.Expr) -> bool:
            match expr:
                case ex.Binary("*", left, right):
                    return has_factor(left) or has_factor(right)
                case ex.Binary("/", left):
                    return has_factor(left)
                case ex.Conditional(then, _, otherwise):
                    return has_factor(then) and has_factor(otherwise)
                case ex.Index(name) if name in self.equations and name not in self.initial:
                    return has_factor(self.unfolded(self.equations[name].body))
                case ex.Index(name) | ex.Call(name):
                    return name in (state, "exp")
            return False

        return has_factor(self.unfolded(self.equations[state].body))

    def require_known(self, expr: ex.Expr, others: Iterable[str] = ()) -> None:
        """Refuse an unknown name, or a known one with the wrong number of indices."""
        counts = dict.fromkeys((*self.scalars, *others), 0)
        counts |= {name: len(indices) + 1 for name, indices in self.indices.items()}
        counts |= {name: len(each.parameters) for name, each in self.definitions.items()}
        counts |= {name: 2 if name in ("max", "min") else 1 for name in ex.FUNCTIONS}
        _check_names(expr, ex.free_names(expr) | set(ex.FUNCTIONS), counts)

    def _measure(self, keyword: str) -> ex.Expr | None:
        if not (directive := _only(self.document.directives(keyword))):
            return None
        expr = parse_expression(directive.text, directive.position)
        self.require_known(expr, self.defaults)
        return expr

    def _assignments(self, keyword: str) -> dict[str, ex.Expr]:
        values: dict[str, ex.Expr] = {}
        for directive in self.document.directives(keyword):
            for entry in parse_expressions(directive.text, directive.position):
                match entry:
                    case ex.Compare((ex.Name(name) as left, value), ("=",)) if name not in values:
                        self.require_known(left, self._only_in_bound())
                        self.require_known(value, self._only_in_bound())
                        values[name] = value
                    case _:
                        message = f"write `{keyword} NAME = VALUE, ...`, with each name once."
                        raise InputError(message, entry.position)
        return values

    def _only_in_bound(self) -> set[str]:
        """A bound may have a parameter of its own, such as a confidence level."""
        directives = self.document.directives("bound")
        bounds = (parse_expression(each.text, each.position) for each in directives)
        return set[str]().union(*map(ex.free_names, bounds))


def _check_names(expr: ex.Expr, free: set[str], counts: Mapping[str, int]) -> None:
    for part in ex.walk(expr):
        if not isinstance(part, ex.Name | ex.Index | ex.Call) or part.name not in free:
            continue
        if part.name not in counts:
            hint = did_you_mean(part.name, counts)
            raise InputError(f"`{part.name}` is not declared in this file.{hint}", part.position)
        if (count := len(ex.children(part))) != counts[part.name]:
            message = f"`{part.name}` takes {counts[part.name]} indices or arguments, not {count}."
            raise InputError(message, part.position)


def _only(directives: tuple[tree.Directive, ...]) -> tree.Directive | None:
    if len(directives) > 1:
        message = f"the file already has a `{directives[0].keyword}` line."
        raise InputError(message, directives[1].position)
    return directives[0] if directives else None


def _size_name(binder: ex.Binder) -> str | None:
    return binder.high.name if binder.low == ONE and isinstance(binder.high, ex.Name) else None


def is_scalar(variable: tree.Variable) -> bool:
    return variable.sort in ("integer", "real") and not (variable.indices or variable.random)


def model_of(document: tree.Document) -> Model:
    """Raises InputError if the file has no algorithm, or if one of its directives is wrong."""
    if document.algorithm is None:
        raise InputError("this file has no `algorithm` block to run.", Position(document.file))
    setting = Setting()
    for item in document.items:
        setting = setting.after(item)
    model = Model(document, document.algorithm, setting)
    # Reading each directive now reports a wrong one before any work is done.
    _ = model.payoff, model.tuned, model.defaults, model.regret, model.bound
    return model
