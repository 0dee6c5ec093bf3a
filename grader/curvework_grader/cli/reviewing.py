"""mark, report and status."""
