"""The process in which cvc5 runs: one SMT-LIB script in, cvc5's answer out, as lines of JSON.

It is run as a script, so that it imports nothing of the project.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys


def _guard() -> None:
    """cvc5 holds Python's lock as it works, so only another process can see the parent go."""
    command = [sys.executable, "-P", __file__, "solve"]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stdout)
    assert child.stdin is not None
    # The child alone now holds the pipe, so that the parent sees at once if it crashes.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    with contextlib.suppress(OSError):
        for line in sys.stdin.buffer:
            child.stdin.write(line)
            child.stdin.flush()
    child.kill()
    child.wait()


def _answer(script: str, milliseconds: int) -> str:
    import cvc5

    terms = cvc5.TermManager()
    solver = cvc5.Solver(terms)
    solver.setOption("tlimit-per", str(milliseconds))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    printed = ""
    try:
        while not (command := parser.nextCommand()).isNull():
            printed += command.invoke(solver, parser.getSymbolManager())
    except RuntimeError as error:
        return f"error {error}"
    return printed.strip()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.argv[1:] != ["solve"]:
        _guard()
        return
    for line in sys.stdin:
        number, request = json.loads(line)
        print(json.dumps([number, _answer(*request)]), flush=True)


if __name__ == "__main__":
    main()
