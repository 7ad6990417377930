"""Puts the lines of an algorithm on a tape, in the order in which a round runs them."""

from collections.abc import Mapping
from typing import cast

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity
from proofcheck.program.transforms import unfolded
from proofcheck.runs.execution.compiler import Compiler, Scaled
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.numbers.tape import Register, Tape


class Round(Compiler):
    """Call `feed`, `until_draw` and `finish`, in that order. `states` are the algorithm's own."""

    def __init__(self, instance: Instance, tape: Tape, number: Register) -> None:
        super().__init__(instance, tape, number)
        self._algorithm = instance.model.algorithm
        self.states: list[Register] = []
        for state in self._algorithm.with_role("state"):
            assert state.initial is not None
            registers = [tape.state(part) for part in self._line(state, state.initial).parts]
            self.previous[state] = Scaled(*registers)
            self.states += registers

    def feed(self, values: Mapping[Quantity, Register]) -> None:
        self.current |= {quantity: Scaled(register) for quantity, register in values.items()}

    def value_of(self, quantity: Quantity) -> Register:
        return self.plain(self.current[quantity])

    def until_draw(self) -> Register | None:
        """Returns the probabilities of the actions, if there is a draw."""
        if (process := self._algorithm.process) is None or process.action is None:
            return None
        steps = self._algorithm.steps
        self._run(steps[: steps.index(process.action)])
        return self.value_of(cast(Quantity, process.distribution))

    def finish(self) -> None:
        """The draw must have been fed."""
        self._run([each for each in self._algorithm.steps if each not in self.current])
        for state, earlier in self.previous.items():
            for register, value in zip(earlier.parts, self.current[state].parts, strict=True):
                self.tape.update(register, value)

    def _run(self, quantities: list[Quantity]) -> None:
        for quantity in quantities:
            if quantity.body:
                self.current[quantity] = self._line(quantity, quantity.body)

    def _line(self, quantity: Quantity, body: fm.Form) -> Scaled:
        if quantity.role != "state":
            return self.over(body, quantity.indices)
        if _is_multiplicative(quantity):
            return self.renormalised(self.over(body, quantity.indices, keep_scale=True))
        return Scaled(self.plain(self.over(body, quantity.indices)))


def _is_multiplicative(state: Quantity) -> bool:
    """Whether a state is multiplied or is an exponential, and so may leave the floats."""

    def has_factor(form: fm.Form) -> bool:
        match form:
            case fm.Apply("*", factors):
                return any(map(has_factor, factors))
            case fm.Shorthand():
                return has_factor(form.meaning)
            case fm.Apply("/", (top, _)):
                return has_factor(top)
            case fm.If(_, then, otherwise):
                return has_factor(otherwise) and (then == fm.ZERO or has_factor(then))
            case fm.Use(Quantity(role="computed", body=body)) if body:
                return has_factor(unfolded(body))
            case fm.Use(symbol):
                return symbol is state
        return isinstance(form, fm.Apply) and form.operation in ("exp", "^")

    return state.body is not None and has_factor(unfolded(state.body))
