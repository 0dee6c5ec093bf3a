"""Prove a week, and write its notebooks."""
