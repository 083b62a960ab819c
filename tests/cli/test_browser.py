import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

QUIET = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)


@pytest.fixture
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in QUIET.split() + ["no-sandbox"] * as_root:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_the_page_works_on_a_desktop_and_a_phone(project, browser):
    hostile = "<script>document.title='run'</script> & $5 to $9"
    project.write(
        "config/datasets/pupils.yaml", f'file: data/pupils.csv\nvariables:\n  hours:\n    label: "{hostile}"\n'
    )
    project.build(formats="html")
    browser.get((project.root / "reports/index.html").as_uri())
    browser.find_element(By.LINK_TEXT, "HTML").click()
    assert browser.title == "Predicting Scores"
    assert hostile in browser.find_element(By.TAG_NAME, "main").text
    facts = browser.execute_script("""return {
        fetched: performance.getEntriesByType("resource").length,
        broken: [...document.querySelectorAll("a[href^='#']")].filter(a => !document.querySelector(a.hash)).length,
        images: [...document.images].map(image => image.naturalWidth > 0 && image.alt.length > 20),
    }""")
    assert (facts["fetched"], facts["broken"]) == (0, 0)
    assert len(facts["images"]) >= 4
    assert all(facts["images"])
    for width in (1400, 360):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        clipped = (
            "return [...document.querySelectorAll('td, th')].filter(c => c.scrollWidth > c.clientWidth + 1).length"
        )
        assert browser.execute_script(clipped) == 0
    browser.find_element(By.LINK_TEXT, "References").click()
    assert browser.execute_script("return document.getElementById('references').getBoundingClientRect().top") < 100
