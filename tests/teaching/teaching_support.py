"""A small course, so that most tests need not pay for Exp3."""

from proofcheck.syntax.documents import parse_document
from proofcheck.teaching.exercises import read_exercise
from proofcheck.teaching.grading.standard import standard_of
from proofcheck.teaching.setting.choosing import set_exercise
from proofcheck.teaching.setting.composing import Request

COURSE = """\
# Squares

SECRET prose that leads up to nothing.

```proof
given reals a, b   # SECRET comment on a given
assume order: a <= b
define gap = b - a
```

## 1 A square

```proof
lemma square: (a - b)^2 >= 0
lemma spare: a*a >= 0
```

## 2 Products

Expand the square of the difference.

```proof
lemma product: 2*a*b <= a^2 + b^2   # SECRET comment on a statement
    2*a*b = a^2 + b^2 - (a - b)^2   by algebra
         <= a^2 + b^2               by square
```

```notes
SECRET note
```

```answer
SECRET answer
```

## 3 Growth

```proof
lemma growth: 1 <= exp(gap)
    1 <= 1 + gap    by order, definition of gap
      <= exp(gap)   by exp_tangent
```

```hint
Compare with the tangent.
```

## 4 Later

```proof
lemma SECRET_later: a <= b + 1 by order
```
"""

TUNING = """\
```proof
given real c > 0
given real eta > 0
define best = sqrt(c)

lemma telling: sqrt(c) > 0
lemma best_positive: best > 0 by definition of best

lemma least: c/best + best <= c/eta + eta
    c/best + best = 2*sqrt((c/eta) * eta)   by definition of best
                 <= c/eta + eta             by means_inequality

lemma parabola: exp(z) <= 1 + z + z^2/2 for real z
lemma bounded: z >= 0 -> z^2 <= z for real z
```
"""


def sheet_of(session, source, **request):
    return set_exercise(session, parse_document(source, "course.md"), Request(**request))


def standard_from(text):
    return standard_of(read_exercise(parse_document(text, "hw.md")))


def edited(text, *changes):
    """Each change is `(old, new)`, and must apply."""
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def statuses(marked):
    return [mark.status.value for mark in marked.marks]
