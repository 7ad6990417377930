"""Where the commands print."""

from rich.console import Console


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with 1, which here means "refuted"."""
        raise BrokenPipeError


def output_console(quiet: bool = False) -> Console:
    return _Console(highlight=False, quiet=quiet)


def progress_console(quiet: bool = False) -> Console:
    """For what is shown only while the work goes on, and only in a terminal."""
    console = _Console(stderr=True, emoji=False, highlight=False)
    console.quiet = quiet or not console.is_terminal
    return console
