"""Twenty desks on one real server: how long a new frame takes, and a step between loaded frames in the browser."""

import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from bench.measure import scratch_installation

DESKS = 20
THINKING_SECONDS = 2.0
"""A desk asks for a new frame about this often: on buying, zooming or panning."""
SET_UP = f"""
from django.test import Client
from annotation.desk import assigning, samples
from annotation.desk.models import Study
from wrb_web.accounts.services import create_user, first_admin
samples.make_demo_studies(first_admin())
study = Study.objects.get(name="Demo: draw a nowcast")
for number in range({DESKS}):
    user, client = create_user(f"desk{{number}}", ["forecaster"], simulated=True), Client()
    client.force_login(user)
    print("desk", assigning.assign(user, study).pk, client.cookies["sessionid"].value)
"""
STEP = """async () => {
    const map = document.querySelector('[data-map]').wrbMap, taken = [];
    for (let n = 0; n < 100; n++) {
        const started = performance.now();
        map.forward();
        await new Promise(requestAnimationFrame);
        taken.push(performance.now() - started);
    }
    return taken;
}"""


def _open_desk(address: str, case: str, session: str) -> tuple[httpx.Client, list[str]]:
    http, path = (
        httpx.Client(base_url=address, cookies={"sessionid": session}, timeout=60),
        f"/desk/cases/{case}/",
    )
    http.get(path).raise_for_status()
    buy = {"tool": "fetch", "arguments": {"source": "radar", "variable": "precipitation_rate", "hours": 1}}
    body = {"action": "call", "key": "buy", "revision": 0, **buy}
    http.post(f"{path}act/", json=body, headers={"X-CSRFToken": http.cookies["csrftoken"]}).raise_for_status()
    return http, [frame["url"] for frame in http.get(f"{path}state/").json()["scene"]["layers"][0]["frames"]]


def _look(desk: tuple[httpx.Client, list[str]]) -> list[float]:
    http, frames = desk
    taken = []
    for number in range(12):
        time.sleep(random.uniform(0, 2 * THINKING_SECONDS))
        started = time.perf_counter()
        http.get(f"{frames[number % len(frames)]}&window={number},0,160,160,1").raise_for_status()
        taken.append(1000 * (time.perf_counter() - started))
    return taken


def _report(what: str, taken: list[float]) -> None:
    median, tail = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
    print(f"{what}: median {median:.0f} ms, 95th percentile {tail:.0f} ms")


def main() -> None:
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with scratch_installation():
        from tests.support.browser import watched_page
        from tests.support.stack import Stack

        stack = Stack()
        try:
            stack.up()
            made = stack.run("shell", "-c", SET_UP)
            cases = [line.split()[1:] for line in made.stdout.splitlines() if line.startswith("desk ")]
            assert len(cases) == DESKS, made.stderr
            desks = [_open_desk(stack.url, *case) for case in cases]
            with watched_page() as (page, _), ThreadPoolExecutor(DESKS) as pool:
                page.context.add_cookies([{"name": "sessionid", "value": cases[0][1], "url": stack.url}])
                page.goto(f"{stack.url}/desk/cases/{cases[0][0]}/")
                page.wait_for_selector("[data-map][data-ready][data-loaded]", timeout=60_000)
                looks = pool.map(_look, desks)
                _report(f"A frame step in one browser, with {DESKS} desks at work", page.evaluate(STEP))
                _report("A new frame", [taken for one in looks for taken in one])
        finally:
            stack.close()
