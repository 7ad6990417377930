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


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(requests,), daemon=True).start()
    shared = None
    while True:
        options, script, isolated = json.loads(requests.get())
        if isolated or shared is None:
            context, script = z3.Context(), options + script
        else:
            context = shared
        if not isolated:
            shared = context
        try:
            answer = z3.Z3_eval_smtlib2_string(context.ref(), script)
        except z3.Z3Exception as error:
            answer, shared = f"error {error}", None
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
