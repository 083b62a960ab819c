"""Arrays in, unrounded results out: no files and no words."""
