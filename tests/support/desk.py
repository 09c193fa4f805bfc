"""Works the desk in Chromium as a person does: by pointing, and by typing plain values."""

import os
import re
from datetime import timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from annotation.desk import measuring
from annotation.desk.shelf import series_title
from benchmark.tracks.grounding.judging import time_of
from benchmark.tracks.grounding.questions import Lookup
from benchmark.tracks.grounding.steps import Steps, steps_of

expect.set_options(timeout=40_000)
MESSAGE = "Heavy rain is possible. Stay indoors."


def look(page, name):
    if folder := os.environ.get("WRB_SCREENSHOTS"):
        page.wait_for_timeout(1200)
        page.screenshot(path=f"{folder}/{name}.png")


def press(page, name):
    page.get_by_role("button", name=re.compile(name)).first.click()


def press_and_wait(page, name):
    """For a button that calls the server, after which the desk reads its state again."""
    with page.expect_response(re.compile("/state/"), timeout=90_000):
        press(page, name)
    page.wait_for_timeout(150)


def click_map(page, *points):
    box = page.locator(".map-panel").first.bounding_box()
    for x, y in points:
        page.mouse.click(box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 + y)


def draw_square(page, size, across=0):
    corners = [(x + across, y) for x, y in [(-size, -size), (size, -size), (size, size), (-size, size)]]
    click_map(page, *corners, corners[0])


def seal(page):
    press(page, "Seal")
    press(page, "Confirm")


def answer_afterwards(page):
    page.get_by_label("No", exact=True).check(timeout=240_000)  # Sealing a message may first load its reader.
    page.get_by_label("3 Moderately").check()
    press(page, "Send")


def open_debrief(page):
    page.get_by_text(re.compile("see the debrief", re.IGNORECASE)).click()


def buy(page, pattern=""):
    """The first that is not bought yet, of the sources that the desk puts first."""
    if page.get_by_role("button", name=re.compile(f"^Buy {pattern}")).count():
        press_and_wait(page, f"^Buy {pattern}")


def _moment(page, time, now, labels):
    local = time.astimezone(ZoneInfo("America/Chicago"))
    page.get_by_label(labels[0]).fill(f"{local:%H:%M:%S}" if local.second else f"{local:%-I:%M %p}".lower())
    page.get_by_role("combobox", name=re.compile(labels[1])).select_option(label="Chicago time")
    page.get_by_role("combobox", name=re.compile(labels[2])).select_option(
        str((local.date() - now.date()).days)
    )


def _measure(page, lookup, task):
    def pick(name, label):
        page.locator("#editor").get_by_role("combobox", name=re.compile(f"^{name}")).select_option(
            label=label
        )

    query, time = lookup.query, time_of(lookup)
    pick("Source", lookup.source)
    pick("Quantity", series_title(lookup.variable, lookup.window_hours))
    pick("Statistic", measuring.STATISTICS[query.statistic.replace("count_at_least", "map")])
    pick("Where", "One station" if query.station else "Around a point" if query.within else "The whole area")
    typed = {"Threshold": query.threshold, "Station": query.station and query.station.lower()}
    if area := query.within:
        typed |= {
            "Latitude": f"{area.latitude}°N",
            "Longitude": f"{-area.longitude}°W",
            "Radius": area.radius_km,
        }
    for label, value in typed.items():
        if value is not None:
            page.locator("#editor").get_by_role("textbox", name=label).fill(str(value))
    _moment(page, time, task.decision_time, ("Time, or end", "^Clock", "^Day"))
    if query.hours:
        start = time - timedelta(hours=query.hours)
        _moment(page, start, task.decision_time, ("Start, if", "^Start's clock", "^Start's day"))
    pick("Unit", measuring.UNITS.get(lookup.units, "The source's own"))
    press_and_wait(page, "^Measure")


def _reading(page, task):
    """The test knows the question's steps, as a person who has read it does."""
    steps = steps_of(task) if task.hidden else Steps(lookups=(task.asked(Lookup),))
    for lookup in steps.lookups:
        _measure(page, lookup, task)
    if len(steps.lookups) > 1:
        page.locator("#editor").get_by_role("combobox", name=re.compile("^Operation")).select_option(
            steps.operation
        )
        press_and_wait(page, "^Combine")
    expect(page.locator("#editor [type=radio]:checked")).to_have_count(1)


def _drawing(page, task):
    buy(page)
    page.locator(".events button").last.click()
    press(page, "^70%")
    draw_square(page, 60)
    expect(page.locator(".drawing .contour")).to_have_count(1)


def _threats(page, task):
    buy(page, "status")
    expect(page.locator("#documents")).to_contain_text("STATUS OF SOURCES")
    buy(page)
    for threat in task.params["threats"]:
        page.get_by_label(f"The chance at {threat['place']}", exact=True).fill("85%")


def _distribution(page, task):
    buy(page, r"(\S*(model|ensemble)|uw-)")
    press_and_wait(page, "^Blend")
    if task.contract == "scenarios":
        press_and_wait(page, "^Make scenarios")
    expect(page.locator("#editor")).to_contain_text("Your forecast")


def _gauges(page, task):
    for source in (*list(task.params["groups"])[:2], "gauge-record"):
        buy(page, f"{source} ")
    page.get_by_role("checkbox", name=re.compile("^Use ")).first.uncheck()
    press_and_wait(page, "^Estimate")
    expect(page.locator("#editor")).to_contain_text("Your estimate")


def _cards(page, task):
    for variable in ("notice", "log", "claim record"):
        buy(page, rf"\S+ {variable} ")
    expect(page.locator(".document")).to_have_count(3)
    page.get_by_text("Enter what the notices change").click()
    page.get_by_label("The factor at").first.fill("3")
    page.get_by_label("Correct the chances by their record").check()
    press_and_wait(page, "^Find the cheapest")
    page.get_by_label("Action at").last.select_option(label="Wait")


def _message(page, task):
    page.locator("#editor textarea").fill(MESSAGE)


ANSWERS = {
    "reading": _reading,
    "drawing": _drawing,
    "threats": _threats,
    "distribution": _distribution,
    "gauges": _gauges,
    "cards": _cards,
    "message": _message,
}


def answer(page, task):
    """Leaves a saved answer to the open task, ready to seal."""
    expect(page.locator("#editor")).not_to_be_empty()
    ANSWERS[page.locator("#desk").get_attribute("data-form")](page, task)
    expect(page.locator("#save-state")).to_have_text("Saved")
