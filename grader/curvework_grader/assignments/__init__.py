"""An assignment ready to grade: one of our weeks, or a plain nbgrader one, behind one interface."""

from .base import Assignment, Examined
from .plain import PlainAssignment
from .week import WeekAssignment

__all__ = ["Assignment", "Examined", "PlainAssignment", "WeekAssignment"]
