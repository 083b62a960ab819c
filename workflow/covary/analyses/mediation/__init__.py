"""Mediation: a saturated path model, reported as the effects of x on y."""
