"""Covary's side runs its linear algebra on one thread, as a build's workers do. R is left as it is."""

import os
from importlib import import_module
from unittest.mock import patch

with patch.dict(os.environ, OPENBLAS_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1"):
    import_module("scipy.linalg")
