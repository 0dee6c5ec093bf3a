"""An author's week in solutions/, and the notebooks that are composed from it."""
