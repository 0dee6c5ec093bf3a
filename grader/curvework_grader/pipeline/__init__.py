"""The way of a submission, from its folder to its feedback."""
