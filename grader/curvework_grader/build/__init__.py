"""From an author's folder in solutions/ to notebooks that have been proven."""
