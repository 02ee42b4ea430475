"""Debian's Chromium and Firefox. As a script, it saves a picture of a report: `browsers.py report.html picture.png`."""

import base64
import contextlib
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def print_in_firefox(page):
    """Return the file as a PDF. Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi."""
    from websockets.sync.client import connect

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as firefox:
            try:
                address = next(match[0] for line in firefox.stderr if (match := re.search(r"ws://\S+", line)))
                with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                    numbers = itertools.count()

                    def ask(method, **params):
                        socket.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
                        answer = json.loads(socket.recv(timeout=120))
                        assert answer["type"] == "success", answer
                        return answer["result"]

                    ask("session.new", capabilities={})
                    context = ask("browsingContext.create", type="tab")["context"]
                    ask("browsingContext.navigate", context=context, url=page.as_uri(), wait="complete")
                    return base64.b64decode(ask("browsingContext.print", context=context)["data"])
            finally:
                firefox.terminate()


if __name__ == "__main__":
    _, report, picture = sys.argv
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 960, "height": 1200})
        tab.goto(Path(report).resolve().as_uri())
        height = tab.locator("#terms").bounding_box()["y"] - 16
        tab.screenshot(path=picture, clip={"x": 0, "y": 0, "width": 960, "height": height})
