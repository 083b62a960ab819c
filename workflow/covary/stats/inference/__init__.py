"""Tests and intervals for any linear function of a model's coefficients."""
