"""The page as a tagged PDF, in Covary's own fonts, with the same bytes each time."""

import contextlib
import io
import re
import ssl
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from logging.handlers import BufferingHandler
from typing import Any

from lxml import html

from covary.errors import CovaryError
from covary.figures.paper import FACES
from covary.report.pagination import paginate

NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)
NO_PANGO = (
    "A PDF needs the Pango library, which was not found. Install it, or build with --formats html.\n"
    "  macOS:   brew install pango\n"
    "  Windows: install MSYS2, then run in its shell: pacman -S mingw-w64-x86_64-pango\n"
    "  Linux:   sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0\n"
    "           or, on Fedora: sudo dnf install pango"
)
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # nothing is fetched, and each fetcher would load them all


@dataclass(frozen=True)
class Pdf:
    content: bytes
    undrawn: str  # the characters that no font on this machine has


def pdf(page: str, attachments: Mapping[str, bytes]) -> Pdf:
    weasyprint, fonts, faces = _typesetter()
    tree = html.document_fromstring(page, html.HTMLParser(huge_tree=True))
    paginate(tree)
    styles = [faces]
    for style in tree.findall("head/style"):
        styles.append(_stylesheet(style.text or ""))
        style.drop_tree()
    fetcher = _fetcher_for(tree, weasyprint)
    text = _for_good_line_breaks(html.tostring(tree, encoding="unicode"))
    document = weasyprint.HTML(string=text, url_fetcher=fetcher)
    given = {"created": NO_DATE, "modified": NO_DATE, "url_fetcher": fetcher}
    attached = [
        weasyprint.Attachment(file_obj=io.BytesIO(data), name=name, **given) for name, data in attachments.items()
    ]
    log = BufferingHandler(sys.maxsize)  # WeasyPrint tells of a missing glyph nowhere else
    weasyprint.LOGGER.addHandler(log)
    try:
        content = document.write_pdf(font_config=fonts, stylesheets=styles, attachments=attached, pdf_tags=True)
    finally:
        weasyprint.LOGGER.removeHandler(log)
    missing = (re.search(r'^\.notdef.*"(.)"', record.getMessage()) for record in log.buffer)
    return Pdf(content, "".join(dict.fromkeys(found[1] for found in missing if found)))


def _fetcher_for(tree: html.HtmlElement, weasyprint: Any) -> Any:
    """Only what the page itself holds is read: no file and no address.

    Each image is given a short name in the page, since WeasyPrint's parser reads it letter by letter.
    """
    images = {}
    for number, image in enumerate(tree.iterfind(".//img[@data-figure]")):
        images[f"figure:{number}"] = image.get("src", "")
        image.set("src", f"figure:{number}")

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            return super().fetch(images.get(url, url), headers)

    return Fetcher(allowed_protocols={"data"}, ssl_context=_NO_CERTIFICATES)


def _for_good_line_breaks(page: str) -> str:
    head, tag, body = page.partition("<body")
    # Pango would end a line on the point of .05, unless a word joiner follows it. Tags are passed over.
    body = re.sub(r"(<[a-z][^>]*>)|(?<!\w)\.(?=\d)", lambda found: found[1] or ".\u2060", body)
    # When the space that ends a run of text overhangs the margin, WeasyPrint breaks after the run's first word.
    return head + tag + re.sub(r"([ \u00a0])(<(?:i|b|em|strong|a)\b[^>]*>)", r"\2\1", body)


@lru_cache(maxsize=4)  # every report of a project has the same one
def _stylesheet(css: str) -> Any:
    weasyprint, fonts, _ = _typesetter()
    return weasyprint.CSS(
        string=css,
        font_config=fonts,
        url_fetcher=weasyprint.URLFetcher(allowed_protocols={"data"}, ssl_context=_NO_CERTIFICATES),
    )


@cache
def _typesetter() -> tuple[Any, Any, Any]:
    """WeasyPrint, with the fonts loaded. It is imported this late because it needs Pango, and HTML does not."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
            from weasyprint.text.fonts import FontConfiguration
    except OSError:
        raise CovaryError(NO_PANGO) from None
    fonts = FontConfiguration()
    faces = "".join(
        f'@font-face {{font-family: "{family}"; font-weight: {weight}; font-style: {style}; '
        f'src: url("{file.as_uri()}")}}'
        for family, weight, style, file in FACES
    )
    fetcher = weasyprint.URLFetcher(allowed_protocols={"file"}, ssl_context=_NO_CERTIFICATES)
    return weasyprint, fonts, weasyprint.CSS(string=faces, font_config=fonts, url_fetcher=fetcher)
