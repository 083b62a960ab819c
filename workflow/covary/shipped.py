"""Where Covary's own files are, as opposed to the files of a user's project."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_BUNDLE = PACKAGE / "_bundle"
ROOT = _BUNDLE if _BUNDLE.is_dir() else PACKAGE.parents[1]
TEMPLATES = ROOT / "templates"
FONTS = TEMPLATES / "fonts"
SNAKEFILE = ROOT / "workflow" / "Snakefile"
PROFILES = ROOT / "profiles"
