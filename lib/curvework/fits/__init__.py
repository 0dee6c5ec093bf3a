"""What can be read from any fit: its predictors, its rows at new values, and tests of its coefficients."""
