"""How `cw.fit` reads a formula and solves it."""
