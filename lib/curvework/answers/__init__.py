"""Answers as plain data, and the comparisons that lessons and the grader share."""
