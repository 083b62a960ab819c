"""HTML, figures, PDF and Word. Nothing here knows an analysis by name."""
