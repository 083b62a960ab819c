"""From the terms that a spec lists to the columns that a model is fitted to."""
