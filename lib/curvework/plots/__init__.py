"""Pictures of a fit. Each draws on the axes given, or on new ones, and returns them."""

from typing import Any

POINTS: dict[str, Any] = {"s": 14, "alpha": 0.45, "linewidths": 0}
GREY = "0.35"
