"""Reads a document's items in order, and follows its imports. Nothing is proved here."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from proofcheck.kernel.terms import Const, app
from proofcheck.language.algorithms import ALGORITHM_HEIGHT, add_algorithm
from proofcheck.language.declarations import (
    add_definition,
    declare,
    declare_process,
    on_all_outcomes,
)
from proofcheck.language.elaborate import Meaning, elaborate, guarded
from proofcheck.language.entries import Entry, Library, Module, Opened, open_statement
from proofcheck.language.scope import Need, Scope, Symbol, W, require_ordinary
from proofcheck.prover.subterms import constants
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Setting, lemma_claims, with_let, written_out
from proofcheck.syntax.documents import SHIPPED, display_name, read_document, shipped_names
from proofcheck.syntax.errors import NOWHERE, InputError, Position, did_you_mean

# In order: each is proved with the automation that the earlier ones make possible.
LIBRARY = ("arithmetic", "exponential", "sums", "products", "maximum", "outcomes", "expectation")
DEEPEST_IMPORT = 50


@cache
def library_modules() -> tuple[Module, ...]:
    modules: list[Module] = []
    for name in LIBRARY:
        document = read_document(SHIPPED / f"{name}.md")
        modules.append(_Builder(document, tuple(modules), (), {}, in_library=True).build())
    return tuple(modules)


def load(document: tree.Document) -> Module:
    return _load(document, (), {})


def _load(document: tree.Document, importers: tuple[str, ...], done: dict[str, Module]) -> Module:
    library = library_modules()
    for place, module in enumerate(library):
        if module.document == document:
            return module
        if (module.document.file, module.document.source) == (document.file, document.source):
            # A library file whose tree was changed, as by an audit, must not rest on its old self.
            return _Builder(document, library[:place], importers, done, in_library=True).build()
    return _Builder(document, library_modules(), importers, done, in_library=False).build()


def hypotheses_of(
    scope: Scope, item: tree.Given | tree.Assume, lets: dict[str, ex.Expr]
) -> tuple[Scope, list[tuple[Scope, Need]]]:
    """The scope after the item, and each of its obligations with the scope that raises it."""
    name = item.name if isinstance(item, tree.Assume) else None
    if name:
        scope = scope.claim_name(name, item.position)
    for variable in item.variables if isinstance(item, tree.Given) else ():
        scope = declare(scope, variable)
    needs = []
    for statement in item.conditions if isinstance(item, tree.Given) else (item.statement,):
        meaning = on_all_outcomes(scope, written_out(statement, lets))
        needs += [(scope, need) for need in meaning.needs]
        scope = scope.assuming(meaning.term, name)
    return scope, needs


def add_let(scope: Scope, lets: dict[str, ex.Expr], let: tree.Define) -> dict[str, ex.Expr]:
    """A `let` is only an abbreviation. It is checked here, and written out wherever it is used."""
    require_ordinary(let.name, let.position)
    if let.name in scope.own or let.name in lets:
        raise InputError(f"`{let.name}` is already declared.", let.position)
    if any(binder.low is not None for binder in let.parameters):
        raise InputError("a `let` has no ranges: it is written out where it is used.", let.position)
    lets = with_let(lets, let)
    if not ex.has_hole(lets[let.name]):
        elaborate(scope, lets[let.name])
    return lets


class _Builder:
    def __init__(
        self,
        document: tree.Document,
        earlier: tuple[Module, ...],
        importers: tuple[str, ...],
        done: dict[str, Module],
        in_library: bool,
    ) -> None:
        self.importers, self.done, self.in_library = importers, done, in_library
        self.scope = Scope(vocabulary=earlier[-1].scope.vocabulary) if earlier else Scope()
        self.module = Module(document, self.scope)
        for module in earlier:
            self._take_definitions(module, NOWHERE)
        self.library = Library({e.name: e for module in earlier for e in module.by_name.values()})
        self.setting = Setting()
        self.standing: tuple[Entry, ...] = ()
        self.requires: tuple[Entry, ...] = ()
        # Definitions whose obligations wait for the assumptions that follow them.
        self.waiting: list[tuple[tree.Algorithm | tree.Define, tuple[Need, ...]]] = []
        self.distribution: Entry | None = None

    def build(self) -> Module:
        for item in self.module.document.items:
            self._add(item)
            self.setting = self.setting.after(item)
        self._state_waiting(None)
        for item in self.module.document.items:
            self._check_notation(item)
        self.module.scope = self.scope
        return self.module

    def _add(self, item: tree.Item) -> None:
        match item:
            case tree.Import(names):
                for name in names:
                    self._import(name, item.position)
            case tree.Withhold(name):
                self._withhold(name, item.position)
            case tree.Given() | tree.Assume():
                before = self.scope
                self.scope, needs = hypotheses_of(before, item, {})
                if needs:
                    name = getattr(item, "name", None) or f"line_{item.position.line}"
                    self._require(
                        f"{name}_defined", item, None, outer=before, premises=tuple(needs)
                    )
            case tree.Process():
                if self.setting.algorithm:
                    message = "a file has an algorithm or a process, not both."
                    raise InputError(message, item.position)
                self.scope = declare_process(self.scope, item)
            case tree.Define():
                self._define(item)
            case tree.Algorithm():
                if self.setting.algorithm or self.scope.process:
                    raise InputError("a file may have only one algorithm.", item.position)
                self.scope, lines = add_algorithm(self.scope, item)
                self.waiting.append((item, lines))
            case tree.Lemma():
                self._lemma(item)

    def _define(self, item: tree.Define) -> None:
        self.scope, needs = add_definition(self.scope, item)
        constant = self.scope.symbols[item.name].origin
        if self.in_library and isinstance(constant, Const):
            self.scope = replace(
                self.scope, vocabulary={**self.scope.vocabulary, item.name: constant}
            )
        if needs or isinstance(item.body, ex.Hole):
            self.waiting.append((item, needs))

    def _entry(self, name: str, kind: str, item: tree.Item, step: str | None, **rest: Any) -> Entry:
        if name in self.module.by_name:
            line = self.module.by_name[name].position.line
            raise InputError(f"`{name}` is already declared, on line {line}.", item.position)
        usual: dict[str, Any] = {
            "position": item.position,
            "standing": self.standing,
            "scope": self.scope,
            "outer": self.scope,
            "setting": self.setting,
        }
        entry = Entry(
            name=name,
            kind=kind,
            step=step,
            source=item,
            module=self.module,
            number=len(self.module.entries),
            library=self.library,
            requires=self.requires,
            **{**usual, **rest},
        )
        self.module.entries.append(entry)
        self.module.by_name[name] = entry
        return entry

    def _require(self, name: str, item: tree.Item, step: str | None, **rest: Any) -> Entry:
        """An entry that every later result of the file depends on."""
        entry = self._entry(name, "definition", item, step, **rest)
        self.requires = (*self.requires, entry)
        if isinstance(item, tree.Define):
            self.module.recursions.append(entry)
        return entry

    def _state_waiting(self, step: str | None) -> None:
        for item, needs in self.waiting:
            process, outer = self.scope.process, self.scope
            if isinstance(item, tree.Algorithm) and process:
                draw = next(line for line in item.lines if isinstance(line, tree.Draw))
                is_process = self.scope.library("is_process", item.position)
                target = Meaning(app(is_process, process.n, process.k, process.p))
                opened = Opened((), target, ex.Hole(), outer)
                name = f"{item.name}_distribution"
                self.distribution = self._require(
                    name, item, step, opened=opened, position=draw.position
                )
            if isinstance(item, tree.Define) and _is_portable(outer, outer.symbols[item.name]):
                # Where it is imported, this file's hypotheses are not in force.
                bare = replace(outer, hypotheses=(), process=None, settled=False)
                stated = {"scope": bare, "outer": bare, "standing": (), "obligations": needs}
                self._require(f"{item.name}_defined", item, step, setting=Setting(), **stated)
                continue
            settled = replace(outer, settled=bool(process))
            anywhere = tuple(
                guarded([need], *settled.any_outcome())[0] if W in need.term.free else need
                for need in needs
            )
            helpers = (self.distribution,) if self.distribution and not outer.settled else ()
            standing = (*self.standing, *helpers)
            name = f"{item.name}_defined"
            self._require(name, item, step, scope=settled, standing=standing, obligations=anywhere)
        self.waiting = []

    def _lemma(self, lemma: tree.Lemma) -> None:
        self._state_waiting(lemma.step)
        if lemma.name in self.scope.own:
            raise InputError(f"`{lemma.name}` is already declared.", lemma.position)
        if self.distribution and not self.scope.settled and self._speaks_of_the_draw(lemma):
            self.scope = replace(self.scope, settled=True)
            self.standing = (*self.standing, self.distribution)
        scope, premises = self.scope, []
        lets: dict[str, ex.Expr] = {}
        for item in lemma.context:
            if isinstance(item, tree.Define):
                lets = add_let(scope, lets, item)
                continue
            for variable in item.variables if isinstance(item, tree.Given) else ():
                if variable.name in set(lets).union(*map(ex.free_names, lets.values())):
                    raise InputError(f"`{variable.name}` is already declared.", variable.position)
            scope, needs = hypotheses_of(scope, item, lets)
            premises += needs
        opened = open_statement(scope, written_out(lemma.statement, lets))
        entry = self._entry(
            lemma.name,
            lemma.kind,
            lemma,
            lemma.step,
            scope=scope,
            opened=opened,
            lets=lets,
            premises=tuple(premises),
        )
        if lemma.standing:
            self.standing = (*self.standing, entry)
        if self.in_library:
            self.library = Library({**self.library.entries, lemma.name: entry})

    def _speaks_of_the_draw(self, lemma: tree.Lemma) -> bool:
        """Whether it mentions an expectation, or a line from the draw on that is not a state.

        The results before the first such one hold on all outcomes, so they may help to show that
        the draw is from a distribution.
        """
        assert self.setting.algorithm is not None
        lines = self.setting.algorithm.lines
        draw = next(number for number, line in enumerate(lines) if isinstance(line, tree.Draw))
        states = {line.name for line in lines if isinstance(line, tree.Assign) and line.initial}
        drawn = {line.name for line in lines[draw:]} - states

        def mentions(text: ex.Expr) -> bool:
            random = ex.Expectation | ex.Probability | ex.Known
            return any(isinstance(e, random) for e in ex.walk(text)) or bool(
                ex.free_names(text) & drawn
            )

        for definition in self.setting.definitions:
            if mentions(definition.body):
                drawn.add(definition.name)
        claims = lemma_claims(lemma, Setting())
        return any(
            mentions(text)
            for claim in claims
            for text in (claim.statement, *claim.premises, *claim.setting.assumptions)
        )

    def _take_definitions(self, module: Module, position: Position) -> None:
        # Two files may write one constant in two ways, and the way that is in sight here counts.
        self.scope = replace(self.scope, recipes={**module.scope.recipes, **self.scope.recipes})
        for name in sorted(module.scope.own.intersection(module.scope.symbols) - self.scope.own):
            symbol = module.scope.symbols[name]
            if isinstance(symbol.origin, Const) and _is_portable(module.scope, symbol):
                if name in self.scope.symbols and self.scope.symbols[name].term is not symbol.term:
                    self.scope.require_unused(name, position)
                recipe = module.scope.recipes[symbol.origin]
                self.scope = self.scope.with_symbol(symbol).with_recipes(recipe)

    def _import(self, name: str, position: Position) -> None:
        document = self.module.document
        path = _find_import(document, name, position)
        key, chain = display_name(path), (*self.importers, document.file)
        if key in chain:
            circle = " -> ".join(Path(each).stem for each in (*chain, key))
            raise InputError(f"these files import each other in a circle: {circle}.", position)
        if len(chain) > DEEPEST_IMPORT:
            raise InputError(f"imports nest at most {DEEPEST_IMPORT} deep.", position)
        if key not in self.done:
            self.done[key] = _load(read_document(path), chain, self.done)
        module = self.done[key]
        if module not in library_modules():
            self._take_definitions(module, position)
            self.module.imported.update({**module.imported, **module.by_name})
            recursions = [each for each in module.recursions if each not in self.requires]
            self.module.recursions += recursions
            self.requires = (*self.requires, *recursions)

    def _withhold(self, name: str, position: Position) -> None:
        names = list(self.library.entries)
        if name not in names:
            hint = did_you_mean(name, names)
            raise InputError(f"the library has no result `{name}`.{hint}", position)
        self.library = Library(
            {each: self.library.entries[each] for each in names[: names.index(name)]}
        )

    def _check_notation(self, item: tree.Item) -> None:
        if isinstance(item, tree.Notation) and item.name not in self.scope.symbols:
            lemmas = self.module.document.lemmas
            claims = [claim for lemma in lemmas for claim in lemma_claims(lemma, Setting())]
            local = {name for claim in claims for name in _names_in(claim.statement)}
            if item.name not in local | {
                let for entry in self.module.entries for let in entry.lets
            }:
                hint = did_you_mean(item.name, self.scope.symbols)
                raise InputError(f"unknown name `{item.name}`.{hint}", item.position)


def _is_portable(scope: Scope, symbol: Symbol) -> bool:
    """A definition that rests on its file's givens or algorithm stays in that file.

    Elsewhere the hypotheses under which it was shown to have a value would not be in force.
    """
    terms = [symbol.term, *(need.term for need in symbol.needs)]
    heights = (scope.recipes[each].height for term in terms for each in constants(term))
    is_closed = all(term.free <= set(symbol.parameters) for term in terms)
    return is_closed and max(heights, default=0) < ALGORITHM_HEIGHT


def _names_in(text: ex.Expr) -> set[str]:
    return {part.name for part in ex.walk(text) if isinstance(part, ex.Name | ex.Index | ex.Call)}


def _find_import(document: tree.Document, name: str, position: Position) -> Path:
    """A file beside the importing one, or else a shipped proof."""
    own = SHIPPED / document.file.removeprefix("lemmas/")
    shipped = (
        document.file.startswith("lemmas/")
        and own.is_file()
        and own.read_text(encoding="utf-8-sig") == document.source
    )
    beside = Path(document.file).with_name(f"{name[:200]}.md")
    if not shipped and not document.file.startswith("<") and beside.is_file():
        return beside
    if name in shipped_names():
        return SHIPPED / f"{name}.md"
    hint = did_you_mean(name, shipped_names())
    raise InputError(
        f"there is no `{name}.md` beside this file, or among the shipped proofs.{hint}", position
    )
