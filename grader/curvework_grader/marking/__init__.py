"""Step 3: judge plain data, outside the student's process."""
