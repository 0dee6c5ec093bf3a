"""Polynomial curves: ways to write them, where they turn, and how well they predict."""
