"""A matrix of correlations."""
