from .stock import configure_nbgrader as configure_nbgrader
from .stock import mark_here as mark_here
