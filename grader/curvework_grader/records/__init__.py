"""Step 4: keep marks in nbgrader's gradebook, and read back where each student stands."""
