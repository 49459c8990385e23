"""Finds Chromium and nginx for the browser tests, or installs them: `python scripts/browser.py`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

NAMES = ("chromium", "chromium-browser", "google-chrome")
MISSING = (
    "NO CHROMIUM: THE BROWSER TESTS CANNOT RUN. "
    "Install it (apt install chromium), or run `.venv/bin/playwright install chromium`."
)


def find_browser() -> str | None:
    if on_path := next(filter(None, map(shutil.which, NAMES)), None):
        return on_path
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).exists() else None


def find_nginx() -> str | None:
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def install_with_apt(package: str) -> None:
    print(f"Installing {package} for the browser tests.", flush=True)
    if shutil.which("apt-get") and os.geteuid() == 0:
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for action in (["update"], ["install", "--yes", "--no-install-recommends", package]):
            subprocess.run(["apt-get", "-qq", *action], env=quiet, stdout=subprocess.DEVNULL)


def install_browser() -> None:
    install_with_apt("chromium")
    if not find_browser():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])


if __name__ == "__main__":
    if not find_nginx():
        install_with_apt("nginx")
    if not find_browser():
        install_browser()
    if not find_browser():
        print(f"\n{'!' * 80}\n{MISSING}\n{'!' * 80}\n", file=sys.stderr)
        sys.exit(int("REQUIRE_BROWSER" in os.environ))
