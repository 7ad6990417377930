"""What the words in a table say: which cells are labels, and which labels do not name an arm."""

import re

from proofcheck.runs.cells import is_missing, number

_TIME = r"time|timestamp|elapsed|seconds|secs?|ms|minutes|hours"
_ROUND = (
    r"t|rounds?|index|idx|step|trial|row|id|episode|iter|iteration|unnamed 0"
    r"|date|day|weekday|week|month|year"
)
_SUMMARY = (
    r"(sub)?totals?|sums?|means?|averages?|avg|median|std|stdev|sd|variance"
    r"|summe|gesamt|mittelwert|durchschnitt|somme|moyenne|suma|promedio|totale"
)
_STATISTIC = rf"{_SUMMARY}|all|(arg)?(max|min)|maximum|minimum|best|count|regret|gap|diff(erence)?"
_ACTION = r"action|choice|chosen|pulled|played|selected|winner|seed|run"

# These match the whole of what `words` returns.
TIME = re.compile(rf"(t|{_TIME})( s| {_TIME})?")
ROUND = re.compile(rf"({_ROUND}|{_TIME})( (s|no|number|id|{_TIME}))?")
SUMMARY = re.compile(rf"((row|column|grand|overall) )?({_SUMMARY})( rewards?)?")
REMARK = re.compile(r"(note|remark|comment)s?")
LOG = re.compile(r"(arm|variant|variable)( (id|index|no|number))?|action|reward|payoff|[ai] t")
LOG_HEADERS = (["a", "r"], ["a", "x"], ["i", "x"])
# These match one word.
STATISTIC = re.compile(_STATISTIC)
NOT_AN_ARM = re.compile(rf"{_STATISTIC}|{_TIME}|{_ACTION}")
# This is found in a line such as `# rows: 4`, which does not name columns.
SETTING = re.compile(r"[:=]|seed \d")

_AMOUNT = re.compile(r"[^\w#]*([01O]?[.,]\d+\D*|\d+([.,/]\d+)?\W*|[¼-¾⅐-⅞])")
_DATE = re.compile(r"(\d+[-/.]\d+[-/.]\d|\d+:\d\d|\d{4}\D|\d+(st|nd|rd|th)|\d+[- ][A-Z][a-z]{2})")
_WEEKDAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)(s|rs?|[a-z]*day)?\.?", re.I)
_OUTCOME = re.compile(r"[ynxtf]|yes|no|win|won|los[est]s?|success|fail(ure)?|hit|miss|\W+", re.I)


def words(label: str) -> str:
    """`Time (s)` gives `time s`, and `rowMean_2` gives `row mean 2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


def might_be_reward(cell: str) -> bool:
    """A number, or a number in a form that is not read, such as `1/2` or `$0.20`."""
    return number(cell) is not None or bool(_AMOUNT.fullmatch(cell))


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not might_be_reward(cell)


def are_labels(cells: list[str]) -> bool:
    """Dates and names such as `Round 1` are; `50p`, `USD 0.20` or yes and no may be rewards."""
    labels = all(
        is_text(cell) and (_DATE.match(cell) or not re.search(r"^\d|[.,]\d", cell))
        for cell in cells
    )
    return labels and not all(map(_OUTCOME.fullmatch, cells))


def detail(label: str) -> int:
    """2 for a number, a date or a weekday, 1 for any other word, and 0 for nothing."""
    return 2 if re.search(r"\d", label) or _WEEKDAY.fullmatch(label) else int(bool(label))
