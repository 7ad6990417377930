"""What the reasons after `by` refer to, and the facts that they give."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from proofcheck import kernel
from proofcheck.kernel import AXIOMS, Theorem
from proofcheck.kernel.terms import INT, REAL, Const, Term, Var, substitute, var
from proofcheck.language.declarations import function
from proofcheck.language.elaborate import elaborate
from proofcheck.language.entries import Entry
from proofcheck.language.scope import Scope, W
from proofcheck.prover.logic import apply, close
from proofcheck.prover.subterms import arguments
from proofcheck.prover.tactics.derivative import Differentiation
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import written_out
from proofcheck.syntax.errors import InputError, did_you_mean

# Words that change what the automation does.
METHODS = ("definition", "draw", "tower", "known", "logs", "derivative", "induction", "auto")
# Words for the reader: each names something that the automation does anyway.
DESCRIPTIONS = (
    *("algebra", "arithmetic", "assumption", "cases", "dividing", "expectations"),
    *("exponentiating", "linearity", "monotonicity", "multiplying", "summing"),
)


@dataclass(frozen=True)
class Citation:
    """A result, with the values that the author gave to its variables.

    `free` are variables in those values that the instance holds for all of.
    """

    entry: Entry
    values: Mapping[Var, Term] = field(default_factory=dict)
    free: tuple[Var, ...] = ()


@dataclass(frozen=True)
class Reasons:
    """`facts` are named hypotheses and `have`s, and `obligations` the line's own, once proved."""

    results: tuple[Citation, ...] = ()
    facts: tuple[Term, ...] = ()
    axioms: tuple[str, ...] = ()
    definitions: tuple[Const, ...] = ()
    methods: frozenset[str] = frozenset()
    derivatives: tuple[Differentiation, ...] = ()
    obligations: tuple[Theorem, ...] = ()

    def __or__(self, other: "Reasons") -> "Reasons":
        return Reasons(
            self.results + other.results,
            self.facts + other.facts,
            self.axioms + other.axioms,
            self.definitions + other.definitions,
            self.methods | other.methods,
            self.derivatives + other.derivatives,
            self.obligations + other.obligations,
        )


def visible(entry: Entry) -> dict[str, Entry]:
    """The results that the entry's proof may cite."""
    earlier = entry.module.entries[: entry.number]
    found = {**entry.library.entries, **entry.module.imported, **{e.name: e for e in earlier}}
    return {name: each for name, each in found.items() if each.kind != "definition"}


def _find(entry: Entry, name: str) -> Entry | None:
    own = entry.module.by_name.get(name)
    found = entry.module.imported.get(name) or entry.library.entries.get(name)
    found = own if own and own.number < entry.number else found
    return found if found and found.kind != "definition" else None


@dataclass(frozen=True)
class Place:
    """Where a line stands, and what it says."""

    entry: Entry
    scope: Scope
    lets: dict[str, ex.Expr]
    text: ex.Expr


def resolve(place: Place, reasons: Iterable[tree.Reason]) -> Reasons:
    resolved = Reasons()
    for reason in reasons:
        resolved |= _reason(place, reason)
    return resolved


def _reason(place: Place, reason: tree.Reason) -> Reasons:
    entry, scope, name = place.entry, place.scope, reason.name
    named = [each.term for each in scope.hypotheses if each.name == name]
    if not named and name not in scope.own and (result := _find(entry, name)) and result.opened:
        citation = _instance(place, reason, result)
        return Reasons(results=_by_same_names(place, citation) or (citation,))
    if reason.instance:
        raise InputError(
            f"`{name}` is not an earlier result, so it takes no values.", reason.position
        )
    if named:
        return Reasons(facts=(named[-1],))
    if name == "derivative":
        return Reasons(derivatives=(_differentiation(place, reason),))
    if name in scope.symbols:
        origin = scope.symbols[name].origin
        return Reasons(definitions=(origin,)) if isinstance(origin, Const) else Reasons()
    if name in scope.vocabulary:
        return Reasons(definitions=(scope.vocabulary[name],))
    if name in METHODS or name == "?":
        return Reasons(methods=frozenset([name]))
    if name in DESCRIPTIONS or name in place.lets:
        return Reasons()
    if name.removeprefix("axiom_") in AXIOMS and name.startswith("axiom_"):
        return Reasons(axioms=(name.removeprefix("axiom_"),))
    if entry.setting.algorithm and name == entry.setting.algorithm.name:
        return Reasons(methods=frozenset(["definition"]))
    earlier = entry.module.entries[: entry.number]
    if in_step := [each for each in earlier if each.step == name and each.kind != "definition"]:
        return Reasons(results=tuple(map(Citation, in_step)))
    raise InputError(_unknown(place, name), reason.position)


def _unknown(place: Place, name: str) -> str:
    if name == place.entry.name:
        return f"`{name}` cannot be cited in its own proof: that would be circular."
    if (later := place.entry.module.by_name.get(name)) and later.kind == "definition":
        return f"`{name}` is used wherever it is needed, and cannot be cited."
    if later:
        line = later.position.line
        return f"`{name}` comes later, on line {line}: citing it here could be circular."
    if name[0].isdigit():
        return f"there is no earlier result in step {name}."
    if name == "hypothesis":
        return "there is no `hypothesis` here: start the proof with `induction on t`."
    local = [each.name for each in place.scope.hypotheses if each.name]
    known = [*local, *visible(place.entry), *place.scope.own, *METHODS, *DESCRIPTIONS]
    return f"unknown name `{name}`.{did_you_mean(name, known)}"


def _differentiation(place: Place, reason: tree.Reason) -> Differentiation:
    variable = start = None
    if reason.variable:
        name = ex.Name(reason.variable, position=reason.position)
        term = elaborate(place.scope, name).term
        if not isinstance(term, Var) or term.type is not REAL:
            raise InputError(f"`{reason.variable}` is not a real variable.", reason.position)
        variable = term
    if reason.start:
        start = elaborate(place.scope, written_out(reason.start, place.lets), REAL).term
    return Differentiation(variable, start)


def _instance(place: Place, reason: tree.Reason, result: Entry) -> Citation:
    assert result.opened is not None
    scope, free = place.scope, []
    # A value may mention an index that the line sums over.
    for part in ex.walk(place.text) if reason.instance else ():
        for binder in part.binders if isinstance(part, ex.Big) else ():
            if binder.name not in scope.symbols:
                scope, index = scope.bind(binder.name, INT, binder.position)
                free.append(index)
    values = {}
    for binding in reason.instance:
        symbol = result.opened.scope.symbols.get(binding.name)
        if symbol is None or not isinstance(symbol.origin, Var):
            names = (n for n, s in result.opened.scope.symbols.items() if isinstance(s.origin, Var))
            hint = did_you_mean(binding.name, names)
            raise InputError(
                f"`{result.name}` has no variable `{binding.name}`.{hint}", binding.position
            )
        values[symbol.origin] = _value(scope, place.lets, binding, symbol.term)
    return Citation(result, values, (*free, W))


def _by_same_names(place: Place, citation: Citation) -> tuple[Citation, ...]:
    """A result of another proof file is taken at the names here, if they settle all its givens."""
    result, values = citation.entry, dict(citation.values)
    if result.module is place.entry.module or result.name not in place.entry.module.imported:
        return ()
    for name, theirs in result.scope.symbols.items():
        ours = place.scope.symbols.get(name)
        if theirs.origin in result.scope.givens and ours and ours.term.type is theirs.term.type:
            assert isinstance(theirs.origin, Var)
            values.setdefault(theirs.origin, _like(ours.term, theirs.term))
    if not all(given in values for given in result.scope.givens):
        return ()
    return (replace(citation, values=values), citation)


def _like(value: Term, variable: Term) -> Term:
    """A random variable's value is a function of the outcome."""
    return function([W], value) if W in variable.free else value


def _value(scope: Scope, lets: dict[str, ex.Expr], binding: tree.Define, like: Term) -> Term:
    whole = isinstance(binding.body, ex.Name) and scope.symbols.get(binding.body.name)
    if whole and not binding.parameters and whole.term.type is like.type:
        return _like(whole.term, like)
    type, parameters = like.type, []
    for binder in binding.parameters:
        if type.argument is None or type.result is None:
            raise InputError(f"`{binding.name}` has fewer indices than this.", binder.position)
        scope, parameter = scope.bind(binder.name, type.argument, binder.position)
        parameters.append(parameter)
        type = type.result
    text = written_out(ex.Lambda(binding.body, binding.parameters), lets)
    assert isinstance(text, ex.Lambda)
    renamed = {
        new.name: ex.Name(old.name)
        for new, old in zip(text.binders, binding.parameters, strict=True)
    }
    value = function(parameters, elaborate(scope, ex.substitute(text.body, renamed), type).term)
    return _like(value, like)


def facts_of(citation: Citation, user: Entry, scope: Scope) -> Iterator[Theorem]:
    """A result of the same file is taken at that file's givens; any other, for all values.

    Its hypotheses need not be cited again where they are in force.
    """
    entry = citation.entry
    shared = {each: each for each in entry.outer.givens} if entry.module is user.module else {}
    yield _instantiated(citation, {**shared, **citation.values}, scope)
    # A lemma on a given real x is also meant for other values, such as -x.
    about_numbers = not entry.setting.algorithm and any(each.type is REAL for each in shared)
    if about_numbers and not citation.values:
        yield _instantiated(citation, {}, scope)


def _instantiated(citation: Citation, values: Mapping[Var, Term], scope: Scope) -> Theorem:
    entry = citation.entry
    assert entry.opened is not None
    in_force = {each.term for each in scope.hypotheses}
    # The instance is for every outcome and index, not only for those that the line is about.
    generic = {each: var(f"~any{number}", each.type) for number, each in enumerate(citation.free)}
    theorem, kept = entry.assumed, list[Term](generic.values())
    for number, each in enumerate([*entry.context, *entry.opened.introduced]):
        if isinstance(each, Var):
            if each not in values:
                kept.append(var(f"~own{number}", each.type))
            theorem = apply(
                theorem, substitute(values[each], generic) if each in values else kept[-1]
            )
        else:
            premise = arguments(theorem.statement)[0]
            if premise not in in_force:
                kept.append(premise)
            theorem = apply(theorem, kernel.assume(premise))
    used = frozenset[Var]().union(
        theorem.statement.free, *(each.free for each in kept if not isinstance(each, Var))
    )
    return close(theorem, [each for each in kept if each not in generic.values() or each in used])


def cited_facts(reasons: Reasons, user: Entry, scope: Scope) -> list[Theorem]:
    results = (fact for citation in reasons.results for fact in facts_of(citation, user, scope))
    return [*map(kernel.assume, reasons.facts), *results, *map(kernel.axiom, reasons.axioms)]
