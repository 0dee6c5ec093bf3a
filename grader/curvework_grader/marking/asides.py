"""What a message says of how one student's work was marked, around the key's own words for their mistake."""

import re

RUN_AGAIN = "Your code was run again with {} mended"
THEN = ", and its own answer was then {}. "
DIFFERS = "Your notebook does not run the same from the top on the grader's computer"
SAVED_COUNTS = f"{DIFFERS}, so the answer that your check saved was marked."
OURS_COUNTS = f"{DIFFERS}. The answer that it gave there is better than the one that your check saved, and was marked."

_ASIDES = (RUN_AGAIN + THEN, SAVED_COUNTS, OURS_COUNTS)
_ANY_ASIDE = re.compile("|".join(".+?".join(map(re.escape, aside.split("{}"))) for aside in _ASIDES))


def without_asides(message: str) -> str:
    """What is true of everyone who made the mistake."""
    return _ANY_ASIDE.sub("", message).strip()
