"""Correlations: their estimates and tests, and what may lie behind one."""
