"""Step 1: read what was handed in, and rebuild it against the released notebook."""
