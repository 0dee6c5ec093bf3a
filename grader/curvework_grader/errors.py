"""The two ways in which work stops: the whole command, or one submission."""


class CourseError(Exception):
    """Stops a command. The message is one line that names the cause and the remedy."""


class Hold(Exception):
    """A person must look at this submission before it has a mark. The message says why."""

    def __init__(self, reason: str, passing: bool = False) -> None:
        """A `passing` cause lies in the machine, not the work, so the next run tries again."""
        super().__init__(reason, passing)
        self.reason = reason
        self.passing = passing

    def __str__(self) -> str:
        return self.reason
