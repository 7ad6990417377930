"""The process in which Z3 runs: one SMT-LIB script in, Z3's answer out, as lines of JSON.

It is run as a script, so that it imports nothing of the project.
"""

import json
import os
import queue
import signal
import sys
import threading

import z3


def _read(requests: "queue.SimpleQueue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    # The parent is gone. Z3 may be busy and deaf, so the whole process ends here.
    os._exit(0)


def _evaluate(context: z3.Context, script: str) -> str:
    return str(z3.Z3_eval_smtlib2_string(context.ref(), script))


def _new_context(options: str) -> z3.Context:
    context = z3.Context()
    _evaluate(context, options)
    return context


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(requests,), daemon=True).start()
    shared = None
    while True:
        options, script, isolated, core = json.loads(requests.get())
        shared = shared or _new_context(options)
        context = _new_context(options) if isolated else shared
        try:
            answer = _evaluate(context, script if isolated else "(push)" + script)
            if core and answer.strip() == "unsat":
                answer += _evaluate(context, "(get-unsat-core)")
            if not isolated:
                _evaluate(context, "(pop)")
        except z3.Z3Exception as error:
            answer, shared = f"error {error}", None
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
