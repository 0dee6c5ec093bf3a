"""The two ways in which work stops: the whole command, or one submission."""


class CourseError(Exception):
    """Stops a command. The message is one line that names the cause and the remedy."""


class Hold(Exception):
    """A person must look at this submission before it has a mark. The message says why."""
