"""Means, counts and the participants table."""
