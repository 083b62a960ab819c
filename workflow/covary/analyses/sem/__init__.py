"""Structural equation models with latent variables."""
