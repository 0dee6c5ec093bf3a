"""The course in a folder: its settings, its dates, and where nbgrader keeps things."""
