"""Shows which result is being checked, and names a line that is taking long."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from proofcheck.checking import events, wording
from proofcheck.cli.showing.consoles import progress_console


@contextmanager
def showing_progress(console: Console, then: events.Listener) -> Iterator[events.Listener]:
    """A listener that passes each event on. Its line goes before a result is printed."""
    if console.quiet or not console.is_terminal:
        yield then
        return
    status, doing = progress_console().status(""), ""

    def listen(event: events.Event) -> None:
        nonlocal doing
        match event:
            case events.ResultStarted(entry, number, count):
                doing = f"checking {entry.name} ({number} of {count})"
                status.update(doing)
                status.start()
            case events.LineIsSlow(position):
                status.update(f"{doing}: {wording.still_searching(position)}")
            case events.ResultFound():
                status.stop()
        then(event)

    try:
        yield listen
    finally:
        status.stop()
