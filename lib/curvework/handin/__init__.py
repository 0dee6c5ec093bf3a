"""The check that a student runs before handing in."""
