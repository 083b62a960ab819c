"""The page as a tagged PDF, in Covary's own fonts, with the same bytes each time."""

import contextlib
import importlib.util
import io
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from covary import shipped
from covary.errors import CovaryError

NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)
NO_PANGO = (
    "A PDF needs the Pango library, which was not found. Install it, or build with --formats html.\n"
    "  macOS:   brew install pango\n"
    "  Windows: install MSYS2, then run in its shell: pacman -S mingw-w64-x86_64-pango\n"
    "  Linux:   sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (Fedora: sudo dnf install pango)"
)


def pdf(page: str, attachments: Mapping[str, bytes]) -> bytes:
    weasyprint, fonts, faces = typesetter()
    # Only what the page itself holds is read: no file and no address.
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    attached = [
        weasyprint.Attachment(file_obj=io.BytesIO(content), name=name, created=NO_DATE, modified=NO_DATE)
        for name, content in attachments.items()
    ]
    document = weasyprint.HTML(string=page, url_fetcher=fetcher)
    return bytes(document.write_pdf(font_config=fonts, stylesheets=[faces], attachments=attached, pdf_tags=True))


@cache
def typesetter() -> tuple[Any, Any, Any]:
    """WeasyPrint, with the fonts loaded. It is imported this late because it needs Pango, and HTML does not."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
            from weasyprint.text.fonts import FontConfiguration
    except OSError:
        raise CovaryError(NO_PANGO) from None
    fonts = FontConfiguration()
    return weasyprint, fonts, weasyprint.CSS(string=_font_faces(), font_config=fonts)


def _font_faces() -> str:
    matplotlib = importlib.util.find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    bundled = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    faces = (
        ("Covary Serif", "normal", "normal", bundled / "STIXGeneral.ttf"),
        ("Covary Serif", "normal", "italic", bundled / "STIXGeneralItalic.ttf"),
        ("Covary Serif", "bold", "normal", bundled / "STIXGeneralBol.ttf"),
        ("Covary Serif", "bold", "italic", bundled / "STIXGeneralBolIta.ttf"),
        ("Covary Mono", "normal", "normal", bundled / "DejaVuSansMono.ttf"),
        ("DejaVu Sans", "normal", "normal", bundled / "DejaVuSans.ttf"),
        ("Liberation Sans", "normal", "normal", shipped.FONTS / "LiberationSans-Regular.ttf"),
        ("Liberation Sans", "normal", "italic", shipped.FONTS / "LiberationSans-Italic.ttf"),
    )
    return "".join(
        f'@font-face {{font-family: "{family}"; font-weight: {weight}; font-style: {style}; src: url("{file.as_uri()}")}}'
        for family, weight, style, file in faces
    )
