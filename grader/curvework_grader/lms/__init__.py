"""The way in from an LMS or nbgrader's exchange, and the way back: rosters, downloads, marks and feedback."""
