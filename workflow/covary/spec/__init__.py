"""Typed models of the spec files, read from YAML with line numbers."""
