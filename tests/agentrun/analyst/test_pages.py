import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agentrun.analyst import demo, services
from agentrun.analyst.models import DataSet, Report
from agentrun.episode.engine import Episode
from benchmark.contracts.errors import Refusal
from benchmark.evidence.simulation import simulate
from tests.support.cubes import CubeBuilder, case_of, minute, moving_storm, pose, setting_at

API = "/api/analyst/"


def rain(name, *rows):
    return {"files": SimpleUploadedFile(name, "\n".join(["Date,Rain (in)", *rows]).encode())}


def test_upload_clarify_answer_and_open_the_layers(live_server, page, sign_in, make_user, tmp_path):
    rows = [f"{1980 + n},{10 + 0.03 * n + (n * 7 % 5 - 2) / 10:.2f}" for n in range(40)]
    (file := tmp_path / "town.csv").write_text("\n".join(["year,temperature", *rows]))
    sign_in(page, make_user("analyst"))
    page.goto(f"{live_server.url}/analyst/")
    page.set_input_files("#files", file)
    page.screenshot(path=tmp_path / "home.png")
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("Your question").fill("Is it getting hotter?")
    page.keyboard.press("Enter")
    assert "units" in page.inner_text("#turn-1 .answer")
    page.get_by_role("button", name="°C", exact=True).click()
    assert "0.30 °C per decade" in page.inner_text("#turn-2 .answer")
    for layer, words in (
        ("Source", "town.csv"),
        ("Method", "Theil-Sen"),
        ("Uncertainty", "interval"),
        ("Comparison", "1989"),
    ):
        page.click(f"summary:text-is('{layer}')")
        assert words in page.inner_text(f"details:has(summary:text-is('{layer}'))")
    page.screenshot(path=tmp_path / "answer.png", full_page=True)
    page.click("#turn-2 a.figure")
    assert "slope_per_decade" in page.inner_text("tr:target")


def test_sharing_watches_and_scheduled_reports(client_as):
    owner, other = client_as("analyst"), client_as("analyst")
    assert owner.post(f"{API}data-sets/", rain("bad.csv", "2020-01-01,wet")).status_code == 400
    assert not DataSet.objects.exists()
    own = owner.post(f"{API}data-sets/", rain("a.csv", "2020-01-01,3", "2020-01-02,0")).json()["id"]
    assert other.post(f"{API}conversations/", {"data_set": own}).status_code == 400
    owner.patch(f"{API}data-sets/{own}/", {"shared": True}, content_type="application/json")
    talk = f"{API}conversations/{other.post(f'{API}conversations/', {'data_set': own}).json()['id']}/"
    assert owner.get(talk).status_code == 404
    assert "on 1 day." in other.post(f"{talk}questions/", {"question": "days above 50 mm"}).json()["answer"]
    other.post(f"{talk}watches/", {"condition": "rain above 50 mm"})
    report = other.post(f"{talk}reports/", {"every_days": 1}).json()["id"]
    owner.post(f"{API}data-sets/{own}/files/", rain("b.csv", "2020-01-03,2", "2020-01-04,1.9"))
    services.check_watches()
    services.check_watches()
    [notice] = other.get(f"{API}notices/").json()
    assert "50% of all days" in notice["text"]
    Report.objects.update(ran_at="2020-01-01T00:00Z")
    services.run_due_reports()
    assert b'result.count">2<' in other.get(f"/analyst/reports/{report}/?download").content


def test_demo_and_cubes(make_user, client):
    admin = make_user("admin")
    demo.seed(admin)
    talk = services.start(admin, data_set=DataSet.objects.get())
    assert "simulated" in services.ask(talk, "Is Southport warming?").reply["answer"]
    [cube] = simulate("one", events=1, seed=1)
    assert services.ask(services.start(admin, cube=cube), "average temperature").reply["status"] == "answered"
    client.force_login(admin)
    talk = services.start(admin, cube=cube)
    examples = client.get(f"/analyst/conversations/{talk.pk}/").context["options"]
    assert {services.ask(talk, example).reply["status"] for example in examples} == {"answered"}
    with pytest.raises(Refusal, match="held no"):
        services.start(admin, cube=cube, at=minute(0).replace(year=1950))


def test_an_episode_runs_an_operator_on_what_it_fetched():
    setting = setting_at(CubeBuilder().radar(moving_storm()).build(), minute(35))
    episode = Episode(case_of(setting, pose(setting, "point-rain")))
    fetched = episode.call("fetch", source="radar", variable="precipitation_rate", hours=0.5)
    found = episode.call("run_operator", operator="describe", evidence=fetched["artifact"])
    assert (found["samples"], found["units"]) == (fetched["objects"], "mm/hour")


def test_a_file_in_doubt_is_kept_and_corrected_on_the_page(live_server, page, sign_in, make_user, tmp_path):
    rows = [f"2001;{month};{day};{10 * month}" for month in range(1, 13) for day in range(1, 29)]
    (file := tmp_path / "gauge.txt").write_text("\n".join(rows))
    sign_in(page, make_user("analyst"))
    page.goto(f"{live_server.url}/analyst/")
    page.set_input_files("#files", file)
    page.get_by_role("button", name="Upload").click()
    assert "no header" in page.inner_text(".notice.error")
    page.get_by_label("Header row").fill("0")
    page.get_by_role("button", name="Read it again").click()
    for column, role in enumerate(("year", "month", "day", "precipitation_amount"), 1):
        page.get_by_label(f"Role of {column}").select_option(role)
    page.get_by_label("Unit of 4").fill("0.1 mm")
    page.get_by_role("button", name="Read it again").click()
    assert "2001-01-01 to 2001-12-28" in page.inner_text("dl.facts")
    page.screenshot(path=tmp_path / "reading.png", full_page=True)
    page.get_by_role("button", name="Ask", exact=True).click()
    page.screenshot(path=tmp_path / "read.png", full_page=True)
    page.get_by_label("Your question").fill("Which month was the driest in 2001?")
    page.keyboard.press("Enter")
    assert "January 2001, at 31 mm" in page.inner_text("#turn-1 .answer")
    assert "scaled up" in page.inner_text("#turn-1 .answer")
    page.locator("#turn-1 [data-chart] canvas").first.wait_for()
    page.screenshot(path=tmp_path / "ranked.png", full_page=True)


def test_a_watch_on_months_counts_months_and_the_api_takes_corrections(client_as):
    def month(number, inches):
        text = "\n".join(["Tag,Regen", *(f"2020-{number:02}-{day:02},{inches}" for day in range(1, 32))])
        return {"files": SimpleUploadedFile(f"{number}.csv", text.encode())}

    user, said = (
        client_as("analyst"),
        '{"columns": {"Tag": "date", "Regen": "rain"}, "units": {"Regen": "in"}}',
    )
    assert user.post(f"{API}data-sets/", month(1, 0.1)).status_code == 400
    for bad in ('{"missing": ["\\u0000"]}', '{"encoding": "klingon"}', "[1]"):
        assert (
            user.post(f"{API}data-sets/", rain("a.csv", "2020-01-01,3") | {"corrections": bad}).status_code
            == 400
        )
    own = user.post(f"{API}data-sets/", month(1, 0.1) | {"corrections": said}).json()["id"]
    talk = user.post(f"{API}conversations/", {"data_set": own}).json()["id"]
    watch = user.post(f"{API}conversations/{talk}/watches/", {"condition": "monthly rain below 1 inch"})
    assert watch.json()["days_passed"] == 0
    assert (
        b"Months with total precipitation below 1 in" in user.get(f"/analyst/conversations/{talk}/").content
    )
    user.post(f"{API}data-sets/{own}/files/", month(3, 0.01) | {"corrections": said})
    services.check_watches()
    [notice] = user.get(f"{API}notices/").json()
    assert notice["text"].startswith("Months with total precipitation below 1 in: 1 of 2 (March 2020)")
