"""curvework's autograder and command line. Notebooks and nbgrader_config.py use the two names exported here."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
