"""Why the runs give an expression no value."""


class CannotJudge(Exception):
    """The runs cannot give the expression a value. The message says why."""


class NotFixed(CannotJudge):
    """The expression speaks of something that no run determines."""


class TooLarge(CannotJudge):
    def __init__(self, cells: int) -> None:
        super().__init__(f"it needs {cells:,} values at once; try fewer rounds or arms")
        self.cells = cells


class TakesTooLong(CannotJudge):
    def __init__(self) -> None:
        super().__init__("it takes too long at this size; try fewer rounds or arms")
