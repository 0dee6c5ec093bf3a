"""Step 2: run a notebook in a fresh, confined process, and bring back plain data."""
