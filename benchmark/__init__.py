"""Timings, side by side with stock nbgrader: `make benchmark`. docs/benchmark.md gives the method."""
