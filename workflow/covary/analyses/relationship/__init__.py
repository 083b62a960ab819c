"""One pair of variables, in depth."""
