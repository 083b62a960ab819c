import shutil
import subprocess

import pytest

from covary.render.pdf import pdf

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")


def _page(body):
    return (
        f'<html><head><style>p {{ font: 12pt "Covary Serif"; width: 300pt }}</style></head><body>{body}</body></html>'
    )


def _lines(body):
    content = pdf(_page(body), {}).content
    return (
        subprocess.run(["pdftotext", "-raw", "-", "-"], input=content, capture_output=True).stdout.decode().split("\n")
    )


def test_no_line_ends_early_or_inside_a_number_wherever_the_margin_falls():
    fillers = ["First " + "word " * 7 + "i" * count for count in range(1, 32)]
    lines = _lines("".join(f"<p>{filler} <i>x</i> ends</p><p>{filler}\u00a0.05 ends</p>" for filler in fillers))
    assert "First" not in lines
    assert sum(".05" in line for line in lines) == len(fillers)


def test_a_page_reads_no_local_file(tmp_path):
    (tmp_path / "private.css").write_text('p::after { content: "private" }')
    assert _lines(f'<link rel="stylesheet" href="{(tmp_path / "private.css").as_uri()}"><p>Open.</p>')[0] == "Open."


def test_a_character_that_no_font_has_is_reported():
    assert pdf(_page("<p>Greek β, Cyrillic ж and \U0010fffd</p>"), {}).undrawn == "\U0010fffd"
