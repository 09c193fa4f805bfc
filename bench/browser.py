"""A step between loaded frames of real MRMS radar in Chromium, from the key to the painted screen."""

import os
import shutil
import socket
import statistics
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from bench.measure import Unavailable, real_data, scratch_installation

FRAMES = 8
# A task queued from an animation frame runs once that frame has been painted.
_STEPS = """async () => {
  const taken = [];
  for (let n = 0; n < 100; n++) {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    taken.push(performance.now() - start);
  }
  return taken;
}"""


@contextmanager
def _server() -> Iterator[str]:
    import uvicorn

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config("wrb_web.asgi:application", log_level="error", lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def main() -> None:
    files = sorted((real_data() / "radar/mrms_preciprate_20190610").iterdir())[:FRAMES]
    if not (chromium := shutil.which(os.environ.get("WRB_CHROMIUM", "chromium"))):
        raise Unavailable("Chromium is not on PATH, and WRB_CHROMIUM does not name it")
    with scratch_installation(), _server() as address:
        from django.test import Client
        from playwright.sync_api import sync_playwright

        from benchmark.evidence.ingestion import ingest
        from wrb_web.accounts.services import first_admin

        cube = ingest(files, cube="june", bbox=(-102, 28, -92, 36)).cube
        client = Client()
        client.force_login(first_admin())
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1366, "height": 800})
            page.context.add_cookies(
                [{"name": n, "value": c.value, "url": address} for n, c in client.cookies.items()]
            )
            page.goto(f"{address}/cubes/{cube.pk}/")
            for panels in "14":
                page.keyboard.press(panels)
                page.locator("[data-map][data-ready][data-loaded]").wait_for(timeout=120_000)
                taken = page.evaluate(_STEPS)
                median, slow = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
                print(
                    f"Cached frame step, {panels}-panel map: {median:.0f} ms; 95th percentile {slow:.0f} ms"
                )
            browser.close()
