"""Show figures as a notebook does, and draw them quickly."""
