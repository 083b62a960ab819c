"""Covary turns declared data and analyses into APA 7 reports."""

__version__ = "0.1.0"
