"""Curvilinear and piecewise regression for the curvework course: `import curvework as cw`."""

import lazy_loader

# The names are listed in __init__.pyi. Each loads on first use, so that the import itself is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
