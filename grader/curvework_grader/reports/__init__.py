"""Step 5: feedback for students, and marks and summaries for staff."""
