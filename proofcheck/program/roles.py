"""Which of an algorithm's quantities is the arm that it plays, and which is the reward."""

from collections.abc import Iterator

from proofcheck.program import forms as fm
from proofcheck.program.forms import Algorithm, Binder, Drawn, Quantity, Symbol, Variable
from proofcheck.program.transforms import unfolded


def laws_of(algorithm: Algorithm) -> list[Drawn]:
    """Its draws from a coin or a table."""
    draws = algorithm.process.draws if algorithm.process else ()
    return [draw for draw in draws if draw.quantity.sort == "real"]


def played_in(algorithm: Algorithm, payoff: Symbol | None, reward: Drawn | None) -> Quantity | None:
    """The only draw; or else the integer that the reward depends on; or else the last one drawn."""
    process = algorithm.process
    if process and not process.draws:
        return process.action
    uses = (part for line in algorithm.lines for part in fm.walk(line) if isinstance(part, fm.Use))
    paid = [use.arguments[-1] for use in uses if use.symbol is payoff]
    forms = [reward.chance, reward.value] if reward else paid
    drawn = reversed(process.named_draws) if process else ()
    return next(filter(_is_one_integer, (*_quantities(forms), *drawn)), None)


def _quantities(forms: list[fm.Form]) -> Iterator[Quantity]:
    for part in (part for form in forms for part in fm.walk(unfolded(form))):
        if isinstance(part, fm.Use) and isinstance(quantity := part.symbol, Quantity):
            yield quantity
            if quantity.role == "computed" and not quantity.after_draw:
                yield from _quantities(quantity.lines)


def _is_one_integer(quantity: Quantity) -> bool:
    return quantity.sort == "integer" and not quantity.indices and not quantity.is_hidden


def drawn_from(algorithm: Algorithm, played: Quantity | None) -> Quantity | None:
    """The distribution that the arm is drawn from, if it is drawn."""
    if (process := algorithm.process) is None:
        return None
    if not process.draws and isinstance(process.distribution, Quantity):
        return process.distribution
    chances = (drawn.chance for drawn in process.draws if drawn.quantity is played)
    sources = (chance.symbol for chance in chances if isinstance(chance, fm.Use))
    return next((source for source in sources if isinstance(source, Quantity)), None)


def arms_of(algorithm: Algorithm, played: Quantity | None) -> Binder | None:
    source = drawn_from(algorithm, played)
    return source.indices[0] if source else next(iter(algorithm.ranges[1:]), None)


def coin_means(reward: Drawn | None) -> Variable | None:
    """The `mu` of `Bernoulli(mu[A[t]])`."""
    match reward.chance if reward else None:
        case fm.If(_, fm.Use(Variable() as means, (_,)), fm.Apply("-", (fm.ONE, fm.Use(other)))):
            return means if other is means else None
    return None
