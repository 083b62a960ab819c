"""Reading and cleaning data files."""
