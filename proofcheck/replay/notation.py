"""Prints the kernel's terms in Rocq's notation. Of an author's text, only cleaned names get in."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from itertools import chain, count, groupby

from proofcheck.certify.shapes import OUTCOME, W, arguments, head_of
from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    Const,
    Lam,
    Num,
    Op,
    Term,
    Type,
    Var,
    app,
    operands,
    operator_of,
    var,
)
from proofcheck.program.translation.shapes import constants
from proofcheck.prover.subterms import order

# Rocq's keywords, and every name that an exported file uses in Rocq's own sense.
_RESERVED = re.compile(
    r"""as|at|by|cofix|known|same\d+|body|discriminated|else|end|exists2?|fix|for|forall|fun|if|in|let|match|mod|return
    |then|using|where|with|lazymatch|multimatch|lia|lra|nia|nra|I|If|IF|Prop|S?Set|SProp|Type
    |Axiom|CoFixpoint|Definition|Fixpoint|Hypothesis|Parameter|Theorem|Variable|Lemma|Eval|Inline
    |True|False|IZR|integer|real|outcome|exp|log|sqrt|floor|recur|choice|choose|choose_cases|conj|proj[12]
    |powerRZ|f_equal|eq_(refl|sym|trans)|(by|slope|axiom|less)_\w+|equal_truths|unfolding|everything|[\w']+_(unfolds|proof|duty\d+)
    |(v|H|step|arithmetic|identity|logic|obligation|duty)\d+""",
    re.VERBOSE,
)
# How tightly each form binds, in Rocq's levels: the lower, the tighter.
ATOM, APPLIED, LOOSEST = 0, 10, 200
# The sign, its level, and the levels that its two operands may have.
_INFIX = {
    "+": ("+", 50, 50, 49),
    "-": ("-", 50, 50, 49),
    "*": ("*", 40, 40, 39),
    **{sign: (sign, 70, 69, 69) for sign in ("=", "<", "<=", ">", ">=")},
    "!=": ("<>", 70, 69, 69),
    "and": ("/\\", 80, 79, 80),
    "or": ("\\/", 85, 84, 85),
    "->": ("->", 99, 98, LOOSEST),
}
_FUNCTIONS = {"real": "IZR", "rec": "recur"}
_ARITIES = {**dict.fromkeys([*_INFIX, "^"], 2), "if": 3, "rec": 3}
_SCOPES = {INT: "Z", REAL: "R"}
_TYPES = {INT: "integer", REAL: "real", BOOL: "Prop", OUTCOME: "outcome"}
_USUAL_NAMES = {INT: "ijsm", REAL: "xyz", OUTCOME: "wu"}


def clean_name(wish: str, taken: Container[str]) -> str:
    """A letter outside ASCII is spelt out, by the last word of its name in Unicode."""
    letters = unicodedata.normalize("NFKC", wish.replace("ω", "w"))
    spelt = (e if e.isascii() else unicodedata.name(e, "x").split()[-1].lower() for e in letters)
    name = re.sub(r"[^\w']+", "_", "".join(spelt)).strip("_")
    name = name if name[:1].isalpha() else f"x{name}"
    while name in taken or _RESERVED.fullmatch(name):
        name += "'"
    return name


def type_text(type: Type) -> str:
    if type in _TYPES:
        return _TYPES[type]
    assert type.argument and type.result
    argument = type_text(type.argument)
    return f"{f'({argument})' if ' ' in argument else argument} -> {type_text(type.result)}"


def any_value(type: Type) -> str:
    if type.argument and type.result:
        return f"(fun _ : {type_text(type.argument)} => {any_value(type.result)})"
    return "True" if type is BOOL else f"0%{_SCOPES[type]}"


class Notation:
    """`names` are those of the constants. Variables are numbered, which suits a derivation."""

    def __init__(self, names: Mapping[Const, str]) -> None:
        self._constants = names
        self._variables: dict[Var, str] = {}
        self._texts: dict[tuple[Term, Type | None], tuple[str, int]] = {}

    def variable(self, variable: Var) -> str:
        return self._variables.setdefault(variable, f"v{len(self._variables)}")

    def binders(self, variables: Iterable[Var]) -> str:
        groups = groupby(variables, key=lambda each: type_text(each.type))
        return "".join(f" ({' '.join(map(self.variable, e))} : {type})" for type, e in groups)

    def text(self, term: Term, level: int = LOOSEST, scope: Type | None = REAL) -> str:
        """`scope` is the type whose arithmetic Rocq expects there, if that is certain."""
        if (term, scope) not in self._texts:
            self._texts[term, scope] = self._bare(term, scope)
        text, own = self._texts[term, scope]
        return text if own <= level else f"({text})"

    def argument(self, term: Term, scope: Type | None = REAL) -> str:
        """Rocq reads an argument in the scope of its type, but only for some functions."""
        return self.text(
            term, ATOM, scope if term.type not in _SCOPES or term.type is scope else None
        )

    def _opened(self, function: Term, beside: list[Var]) -> Var:
        """A variable for the function's argument, other than those that are bound `beside` it."""
        assert function.type.argument is not None
        variables = (var(f"~bound{number}", function.type.argument) for number in count())
        return next(each for each in variables if each not in function.free.union(beside))

    def _bare(self, term: Term, scope: Type | None) -> tuple[str, int]:
        head, args = head_of(term), arguments(term)
        if isinstance(head, Lam) or (
            isinstance(head, Op) and len(args) < _ARITIES.get(head.name, 1)
        ):
            return self._binding("fun", term, scope), LOOSEST
        if isinstance(head, Var | Const):
            name = self.variable(head) if isinstance(head, Var) else self._constants[head]
            return self._applied(name, args, scope)
        own = _arithmetic_type(term)
        if own is not None and own is not scope:
            return f"{self.text(term, ATOM, own)}%{_SCOPES[own]}", ATOM
        if isinstance(term, Num):
            level = 40 if term.value.denominator > 1 else 35 if term.value < 0 else ATOM
            return str(term.value).replace("/", " / "), level
        assert isinstance(head, Op)
        return self._operation(head.name, args, scope)

    def _applied(self, head: str, args: Iterable[Term], scope: Type | None) -> tuple[str, int]:
        parts = [head, *(self.argument(each, scope) for each in args)]
        return " ".join(parts), APPLIED if len(parts) > 1 else ATOM

    def _operation(self, name: str, args: tuple[Term, ...], scope: Type | None) -> tuple[str, int]:
        def part(place: int, level: int) -> str:
            return self.text(args[place], level, scope)

        match name:
            case "forall":
                return self._binding("forall", args[0], scope), LOOSEST
            case "not":
                return f"~ {part(0, 75)}", 75
            case "neg" | "inv":
                # Rocq would read -1 as one numeral, which it does not take for the opposite of 1.
                operand = f"({part(0, 35)})" if isinstance(args[0], Num) else part(0, 35)
                return f"{'-' if name == 'neg' else '/'} {operand}", 35
            case "^" if isinstance(args[1], Num):
                return f"{part(0, 29)} ^ {args[1].value}", 30
            case "if":
                text = f"(If {part(0, 199)} then {part(1, 199)} else {part(2, 199)})"
                return self._applied(text, args[3:], scope)
        if name in _INFIX:
            sign, level, left, right = _INFIX[name]
            return f"{part(0, left)} {sign} {part(1, right)}", LOOSEST if name == "->" else level
        return self._applied(_FUNCTIONS.get(name, name), args, scope)

    def _binding(self, word: str, function: Term, scope: Type | None) -> str:
        variables: list[Var] = []
        while True:
            variables.append(variable := self._opened(function, variables))
            function = body = app(function, variable)
            if word == "forall" and operator_of(body) == "forall":
                function = arguments(body)[0]
            elif word == "forall" or not isinstance(body, Lam):
                break
        sign = "," if word == "forall" else " =>"
        return f"{word}{self.binders(variables)}{sign} {self.text(body, LOOSEST, scope)}"


def _arithmetic_type(term: Term) -> Type | None:
    """That of the numbers that its outermost sign is about."""
    head, args = head_of(term), arguments(term)
    if isinstance(term, Num):
        return term.type
    is_sign = isinstance(head, Op) and head.name in (*_INFIX, "^", "neg", "inv")
    return args[0].type if is_sign and args[0].type in _SCOPES else None


class ReadableNotation(Notation):
    """For a statement or a definition. `bound` has the author's variable for a function's own."""

    def __init__(self, names: Mapping[Const, str], whole: Term, bound: Mapping[Term, Var]) -> None:
        super().__init__(names)
        self._bound = bound
        self._taken = {names[each] for each in constants(whole)}

    def variable(self, variable: Var) -> str:
        if variable not in self._variables:
            # Two variables of one name are never both in sight. Two that only clean to one may be.
            others = {name for e, name in self._variables.items() if e.name != variable.name}
            self._variables[variable] = clean_name(variable.name, self._taken | others)
        return self._variables[variable]

    def _operation(self, name: str, args: tuple[Term, ...], scope: Type | None) -> tuple[str, int]:
        if name == "*" and (divisor := operands(args[1], "inv")):
            return f"{self.text(args[0], 40, scope)} / {self.text(divisor[0], 39, scope)}", 40
        return super()._operation(name, args, scope)

    def _opened(self, function: Term, beside: list[Var]) -> Var:
        type = function.type.argument
        author = self._bound.get(function) or (W if type is OUTCOME else None)
        assert type is not None
        in_use = {self.variable(each) for each in sorted(function.free.union(beside), key=order)}
        letters = _USUAL_NAMES.get(type, "fg")
        spare = (var(each + "'" * primes, type) for primes in count() for each in letters)
        for variable in chain([author] if author else [], spare):
            if self.variable(variable) not in in_use:
                return variable
        raise AssertionError("there is always a spare name")
