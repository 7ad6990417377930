"""A lecturer's files, and the command that builds a site from them."""

import os
import subprocess
import sys

# As it is before the tests get a cache folder of their own, so that what npm fetched is kept.
ENVIRONMENT = dict(os.environ)
PRIVATE = """\
# Products

SECRET prose.

```proof
given reals a, b
lemma square: (a - b)^2 >= 0

lemma product: 2*a*b <= a^2 + b^2
    2*a*b = a^2 + b^2 - (a - b)^2 + 0*424242   by algebra   # SECRET comment
         <= a^2 + b^2                          by square
```

```hint
Expand a square.
```

```notes
SECRET note
```
"""


def proofcheck(folder, *arguments, codes=(0,)):
    command = [sys.executable, "-m", "proofcheck", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode in codes, done.stdout + done.stderr
    return done.stdout
