"""Build the sample site and save the README's picture of it. Needs Chromium on the PATH."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

REPOSITORY = Path(__file__).resolve().parent.parent

with tempfile.TemporaryDirectory() as site, sync_playwright() as playwright:
    subprocess.run(
        [sys.executable, "-m", "sitegen", "build", REPOSITORY, "--out", site], check=True
    )
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1160, "height": 700})
    page.goto(Path(site, "index.html").as_uri())
    page.screenshot(path=REPOSITORY / "docs/screenshot.png")
