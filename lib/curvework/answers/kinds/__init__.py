"""One file for each kind of answer. Each ends with its `KIND`, and `registry.py` finds it there."""
