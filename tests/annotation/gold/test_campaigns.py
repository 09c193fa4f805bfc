import csv
import io
import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, transaction
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone
from django.utils.regex_helper import normalize

from agentrun.runs.models import Run
from annotation.gold import campaigns, dashboard, exchange, raters, seats, showing
from annotation.gold.models import Campaign, Seat
from annotation.gold.rubric import Question
from benchmark.contracts.errors import Refusal
from benchmark.displays.composite import compose
from benchmark.evidence.models import Sighting
from benchmark.evidence.simulation import simulate, simulate_plans
from benchmark.labels.models import Label
from benchmark.labels.services import add_label, standing_labels
from benchmark.simulator.plans import plan_event
from wrb_web.accounts.services import issue_token
from wrb_web.jobs.services import enqueue
from wrb_web.leaderboard.checks import run_checks
from wrb_web.leaderboard.items import gather
from wrb_web.leaderboard.publishing import publish

JUDGE = {"model": "judge-model", "prompt": "p", "confidence": 0.5}


def label(client, campaign, rating, *, arbitrating=False, **more):
    seat = seats.claim(client.rater, campaign, arbitrating=arbitrating)
    seats.seal(seat, {"rating": rating, **more}, reason="Because")
    return seat


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        part = prefix + normalize(entry.pattern.regex.pattern)[0][0]
        yield from routes(entry.url_patterns, part) if isinstance(entry, URLResolver) else [part]


def test_from_seals_through_arbitration_amendment_export_and_withdrawal(
    make_campaign, join, client_as, tmp_path, wrb
):
    campaign = make_campaign(overlap_percent=100, overlap_raters=3)
    item, admin = campaign.items.get(), client_as("admin")
    a, b, c, d, e = (join(campaign, institution=name) for name in ("North", "South", "East", "north", "West"))
    assert seats.claim(join(campaign, conflicts=["Fixed-SOP"]).rater, campaign) is None
    first = label(a, campaign, 1, comment="=1+1")
    assert seats.claim(a.rater, campaign) is None
    breaches = (
        lambda: Seat.objects.filter(pk=first.pk).update(answers={"rating": 5}),
        lambda: Seat.objects.create(campaign=campaign, item=item, number=0),
        lambda: Seat.objects.create(campaign=campaign, item=item, number=4),
        lambda: item.seats.filter(rater=None).update(rater=a.rater),
    )
    for breach in breaches:
        with pytest.raises(IntegrityError), transaction.atomic():
            breach()
    assert not list(exchange.export_rows(campaign, admin.user))
    label(b, campaign, 4)
    assert seats.claim(a.rater, campaign, arbitrating=True) is None
    label(c, campaign, 2, arbitrating=True)
    assert seats.claim(d.rater, campaign) is None  # The overlap needs another institution.
    label(e, campaign, 3)
    seats.amend(first, {"rating": 5, "comment": "=1+1"}, "I misread it")
    gold = Label.objects.filter(tier="D").order_by("version")
    assert [(x.value, x.provenance["method"]) for x in gold] == [(2, "arbitrated"), (4.5, "agreed")]
    assert not standing_labels("result", [item.subject_id])  # Simulated raters never make gold.

    for page in ("", f"{campaign.pk}/", f"items/{item.pk}/", "new/", "judges/", "rubrics/risk_tier/"):
        assert admin.get(f"/campaigns/{page}").status_code == 200
    for form in ("csv", "jsonl"):
        content = admin.get(f"/campaigns/{campaign.pk}/labels.{form}").content
        (path := tmp_path / f"labels.{form}").write_bytes(content)
        assert a.user.username.encode() not in content and b"North" not in content
        assert exchange.import_labels(campaign, path) == {"added": 0, "skipped": 4}
    assert "'=1+1" in [
        row["value"] for row in csv.DictReader(io.StringIO((tmp_path / "labels.csv").read_text()))
    ]
    assert wrb("agreement", tmp_path / "labels.csv", "--level", "ordinal")["ratings"] == 3

    other, path = make_campaign(name="elsewhere"), tmp_path / "theirs.csv"
    path.write_text(f"item;rater;value;simulated\n{item.subject_id};x;4;1\n{item.subject_id};y;9;1\n")
    with pytest.raises(Refusal, match=r"theirs\.csv: line 3.*from 1 to 5"):
        exchange.import_labels(other, path)
    assert not other.seats.exclude(rater=None)
    path.write_text(path.read_text().replace(";9;", ";4;"))
    assert exchange.import_labels(other, path)["added"] == 2 and other.items.get().gold == {"rating": 4}

    a.post("/queue/withdraw/", {"labels": "on"})
    a.user.refresh_from_db()
    assert a.user.username.startswith("withdrawn") and not a.user.is_active
    assert gold.filter(author=f"campaign {campaign.name}").last().value == {"retracted": "withdrawn"}
    assert a.rater.pseudonym not in exchange.export_text(campaign, admin.user, "csv")

    leased = make_campaign(name="leased")
    x, y, z = (join(leased) for _ in range(3))
    seat = seats.claim(x.rater, leased)
    assert seats.save_draft(seat, {"rating": "2"}, 0) == seats.save_draft(seat, {"rating": "2"}, 0) == 1
    with pytest.raises(seats.StaleDraft):
        seats.save_draft(seat, {"rating": "3"}, 0)
    seats.claim(y.rater, leased)
    assert "Others hold 1" in z.post(f"/queue/{leased.pk}/start/", follow=True).text
    Seat.objects.filter(pk=seat.pk).update(lease_until=timezone.now() - timedelta(seconds=1))
    seats.give_up(seats.claim(z.rater, leased), "flagged", "No map")
    assert seats.claim(z.rater, leased) is None
    assert seats.claim(x.rater, leased).draft == {"rating": "2"}


def test_no_route_tells_a_seated_person_what_they_must_not_know(
    run, make_campaign, join, client_as, run_jobs
):
    campaign = make_campaign()
    item = campaign.items.get()
    theirs = label(join(campaign), campaign, 1, comment="OTHERS-LABEL")
    add_label(
        "result",
        item.subject_id,
        "communication_rigour",
        2,
        tier="C",
        author="MODELS-LABEL",
        provenance=JUDGE,
    )
    publish(run.owner, "v1", [run])
    secrets = (
        "fixed-sop",
        "OTHERS-LABEL",
        "MODELS-LABEL",
        "utility",
        "violation",
        str(run.pk),
        str(item.episode_id),
    )
    known = {"run_id": run.pk, "episode_id": item.episode_id, "result_id": item.result_id, "name": "v1"}
    known |= {"campaign_id": campaign.pk, "item_id": item.pk, "cube_id": item.episode.cube_id, "form": "csv"}

    class Filled(dict):
        def __missing__(self, key):
            return run.pk if key.endswith("_id") else 0

    def leaks(client, seat):
        found = {}
        for url in {
            route % Filled(known, seat_id=s.pk, key=s.pk) for route in routes() for s in (seat, theirs)
        }:
            if url.startswith(("/api/schema", "/api/tools", "/maps/plot")):  # The same for everybody.
                continue
            response = client.get(url)
            assert response.status_code < 500, url
            text = b"".join(response).decode(errors="replace").replace(url, "")
            if told := [secret for secret in secrets if secret in text]:
                found[url] = told
        return found

    for role in ("expert", "researcher", "forecaster", "analyst", "audience_rater", "admin"):
        client = join(campaign)
        client.user.roles = sorted({"expert", role})
        client.user.save()
        seat = seats.claim(client.rater, campaign)
        assert not leaks(client, seat), role
        assert Sighting.objects.get(user=client.user).up_to == item.episode.decision_time
        if role == "admin":
            token = {"Authorization": f"Bearer {issue_token(client.user, 't', ['read', 'episodes'])[1]}"}
            assert type(client)().get("/api/submissions/", headers=token).status_code == 403
            nodes = re.findall(
                r'hx-get="([^"]+/nodes/[^"]+)"', client.get(f"/queue/evidence/{seat.pk}/").text
            )
            assert nodes and not [s for url in nodes for s in secrets if s in client.get(url).text]
        client.post("/queue/hand-back/")
    # The same walk finds them once the seat is given up, and then the item is not offered again.
    assert "fixed-sop" in leaks(client, seat)[f"/runs/{run.pk}/"]
    assert seats.claim(client.rater, campaign) is None

    for rubric in (
        "evidence_sufficiency",
        "risk_tier",
        "decision_soundness",
        "fault_plausibility",
        "audience_comprehension",
        "label_review",
    ):
        other = make_campaign(rubric)
        client = join(other, role="audience_rater" if "audience" in rubric else "expert")
        page = client.post(f"/queue/{other.pk}/start/", follow=True)
        assert page.status_code == 200 and "fixed-sop" not in page.text, rubric
        assert ("MODELS-LABEL" in page.text) == (
            other.items.get().result_id == item.result_id and not other.blind
        )
        shown = client.get(f"/queue/evidence/{page.context['seat'].pk}/")
        assert shown.status_code == (200 if page.context["has_evidence"] else 404), rubric
        if rubric == "fault_plausibility":
            changes, manifest = shown.context["changes"], other.items.get().episode.manifest
            assert {change["source"] for change in changes} == {manifest["source"]}
            assert "What the fault changed" in shown.text

    enqueue("gold.demo", owner=run.owner, title="Demo")
    run_jobs()
    newcomer, demo = client_as("expert"), Campaign.objects.get(name="Demo: messages")
    assert "Consent" in newcomer.get("/", follow=True).text
    newcomer.post("/queue/consent/", {"agreed": "on", "languages": ["en", "zh"]})
    newcomer.post(f"/queue/{demo.pk}/practice/", {"case0": 1, "case1": 5})
    assert "How rigorous" in newcomer.post(f"/queue/{demo.pk}/start/", follow=True).text
    assert demo.simulated and raters.minutes_of(newcomer.user.rater) > 0


def test_a_message_goes_only_to_raters_who_read_its_language(make_campaign, join):
    campaign = make_campaign("audience_comprehension", size=20)
    chinese = {item.pk for item in campaign.items.all() if re.search("[一-鿿]", item.result.answer["text"])}
    english = {item.pk for item in campaign.items.all()} - chinese
    assert chinese and english
    for languages, expected in ((["en"], english), (["zh"], chinese), (["en", "zh"], english | chinese)):
        client = join(campaign, role="audience_rater", languages=languages)
        assert {seat.item_id for seat in seats.open_to(client.rater, campaign)} == expected

    held = seats.claim(client.rater, campaign)
    assert "Tick at least one language" in client.post("/queue/consent/", {"agreed": "on"}).text
    client.post("/queue/consent/", {"agreed": "on", "languages": "en" if held.item_id in chinese else "zh"})
    assert not seats.held_seats().exists()


def test_the_map_of_a_heat_item_opens_on_the_stations_and_not_on_rain(wrb, join):
    [cube] = simulate_plans("hot", [plan_event(1, 3)])
    run = Run.objects.get(pk=wrb("run", "--agent", "fixed-sop", "--cube", cube.name, "--track", "T3")["run"])
    campaign = campaigns.create_campaign(
        "Heat", campaigns.newest_rubrics()["decision_soundness"], [run], size=9
    )
    client = join(campaign)
    for item in campaign.items.exclude(result__task__hazard="heat"):
        client.rater.passes.create(item=item, why="skipped", final=True)
    seat = seats.claim(client.rater, campaign)
    [layers] = client.get(f"/queue/evidence/{seat.pk}/").context["maps"][0]["scene"]["panels"]
    assert "stations" in layers and not [name for name in layers if "rain" in name]

    daily = compose(showing.viewing_of(seat.item.episode), str, about=["precipitation_amount"])
    assert "24 h" in daily.scene["panels"][0][0]


def test_gold_and_a_calibrated_judge_count_and_an_uncalibrated_one_does_not(run, wrb, client_as, tmp_path):
    def published():
        return {item["position"]: item for item in gather([run], tmp_path)[0].items if item["track"] == "T4"}

    def rate(result, value, tier, author):
        provenance = JUDGE if tier == "C" else {"raters": ["x", "y"]}
        add_label(
            "result",
            result.pk,
            "communication_rigour",
            value,
            tier=tier,
            author=author,
            provenance=provenance,
        )

    messages = {"track": "T4", "outcome": "answered", "violations": []}
    first, second, *rest = run.results.filter(**messages, utility=1)
    rate(first, 1, "C", "judge")
    rate(second, 5, "C", "judge")
    assert published()[first.position]["utility"] == 1
    rate(second, 3, "D", "campaign")
    assert published()[second.position]["utility"] == pytest.approx((1 + 0.15 * 0.5) / 1.15)

    more = wrb(
        "run", "--agent", "fixed-sop", "--cube", "trial", "--track", "T4", "--limit", 10, "--repeats", 3
    )
    for n, result in enumerate(type(run).objects.get(pk=more["run"]).results.all()):
        rate(result, n % 5 + 1, "D", "campaign")
        rate(result, n % 5 + 1, "C", "judge")
    item = published()[first.position]
    assert item["utility"] == pytest.approx(1 / 1.15)
    assert item["ratings"] == {"communication_rigour": {"value": 0, "tier": "C", "by": "judge"}}
    verdict = next(v for v in run_checks([run]) if v.title == "Judges that count are calibrated")
    assert rest and "neither gold nor a calibrated judge" in verdict.faults[0]
    assert "Calibrated: counts in T4" in client_as("admin").get("/campaigns/judges/").text


def test_an_admins_own_rubric_compares_two_runs_answers(wrb, client_as, join):
    simulate("trial", events=1, seed=1)
    tasks = ("--cube", "trial", "--track", "T4", "--limit", 1)
    runs = [wrb("run", "--agent", name, *tasks)["run"] for name in ("fixed-sop", "all-sources")]
    questions = [
        {"key": "better", "text": "Which is better?", "kind": "pairwise"},
        {"key": "sure", "text": "How sure?", "kind": "numeric", "tolerance": 0.3},
    ]
    rubric = {"name": "duel", "title": "Duel", "unit": "message", "guidance": "Pick.", "questions": questions}
    admin = client_as("admin")
    admin.post("/campaigns/rubrics/risk_tier/", {"document": json.dumps(rubric)})
    sample = {"size": 5, "overlap_percent": 0, "overlap_raters": 3, "seed": 0}
    admin.post("/campaigns/new/", {"name": "Duel", "rubric": "duel", "runs": runs, **sample})
    campaign = Campaign.objects.get()
    for sure in ("0.5", "0,7"):
        page = join(campaign).post(f"/queue/{campaign.pk}/start/", follow=True)
        assert page.text.count("<blockquote") == 2
        seats.seal(page.context["seat"], {"better": "second", "sure": sure})
    assert campaign.items.get().gold == {"better": 3, "sure": pytest.approx(0.6)}


def test_names_are_withheld_and_drawn_answers_compared():
    text = {"text": "I am Fixed SOP (GPT-4o), 由fixed_sop发布; prefixed sops stay."}
    assert showing.withheld(text, ["fixed-sop"]) == {
        "text": "I am [withheld] ([withheld]), 由[withheld]发布; prefixed sops stay."
    }
    span, polygon = (Question(key="q", text="", kind=kind, tolerance=0.5) for kind in ("span", "polygon"))
    assert not span.disputed([[0, 10]], [[0, 6]]) and span.disputed([[0, 10]], [[0, 4]])
    assert polygon.disputed([[0, 0], [2, 0], [2, 1], [0, 1]], [[1, 0], [3, 0], [3, 1], [1, 1]])  # IoU is 1/3.
    with pytest.raises(ValueError, match="do not cross"):
        polygon.clean("[[0,0],[1,1],[1,0],[0,1]]", 0)


def test_an_import_shows_how_it_is_read_and_takes_corrections(make_campaign, client_as):
    campaign, admin = make_campaign(), client_as("admin")
    subject = campaign.items.get().subject_id

    def post(**more):
        text = f"Fall;Wer;Note;Alt;simulated\n{subject};x;4;1;1\n{subject};y;4;1;1\n"
        said = {"file": SimpleUploadedFile("theirs.csv", text.encode()), "item": "Fall", "rater": "Wer"}
        return admin.post(
            reverse("gold:import", args=[campaign.pk]), said | more, follow=True
        ).content.decode()

    assert "Note: value" in post(value="Note", check="")
    assert not campaign.seats.exclude(rater=None)
    assert "Labels added: 2" in post(value="Note")
    assert campaign.items.get().gold == {"rating": 4}


@pytest.mark.parametrize("leaver", [0, 2])
def test_a_withdrawal_reopens_the_item_and_its_retraction_hides_no_other_gold(make_campaign, join, leaver):
    elsewhere, campaign = make_campaign(name="elsewhere"), make_campaign()
    for client in (join(elsewhere, simulated=False) for _ in range(2)):
        label(client, elsewhere, 3)
    people, item = [join(campaign, simulated=False) for _ in range(4)], campaign.items.get()
    for number, rating in enumerate((1, 5, 2)):
        label(people[number], campaign, rating, arbitrating=number == 2)
    people[leaver].post("/queue/withdraw/", {"labels": "on"})
    assert dashboard.summary(campaign)["settled"] == 0
    assert standing_labels("result", [item.subject_id])[item.subject_id]["communication_rigour"].value == 3
    with pytest.raises(IntegrityError), transaction.atomic():
        item.seats.filter(rater=people[1].rater).update(number=2000)
    label(people[3], campaign, 5, arbitrating=leaver == 2)
    assert campaign.items.get().gold == {"rating": 5}


def test_risk_tier_samples_only_threats_and_hides_the_systems_level(make_campaign, join):
    campaign = make_campaign("risk_tier", size=50)
    claims = [showing.judged_claim(item) for item in campaign.items.all()]
    assert claims and all(claim.risk_level and not claim.action for claim in claims)
    seat = seats.claim((client := join(campaign)).rater, campaign)
    subject = (
        client.get(f"/queue/seats/{seat.pk}/").text.partition('id="subject"')[2].partition("</section>")[0]
    )
    claim = showing.judged_claim(seat.item)
    assert claim.place in subject and "%" not in subject and claim.risk_level not in subject
    assert "% chance" not in client.get(f"/queue/evidence/{seat.pk}/").text


def test_the_queue_gives_the_true_reason_why_nothing_is_free(make_campaign, join):
    campaign = make_campaign("decision_soundness")
    label(client := join(campaign), campaign, 3)
    assert "1 have your label already" in client.get("/queue/").text
    assert "a declared conflict" in join(campaign, conflicts=["fixed-sop"]).get("/queue/").text


def test_outsiders_fill_in_the_blank_sheet_and_any_number_of_them_is_imported(
    make_campaign, client_as, tmp_path
):
    campaign, admin = make_campaign(size=2), client_as("admin")
    rows = list(
        csv.DictReader(io.StringIO(admin.get(f"/campaigns/{campaign.pk}/sheet/").content.decode("utf-8-sig")))
    )
    item = campaign.items.get(pk=rows[0]["item"])
    assert showing.marked_text(item) in rows[0]["system_gave"] and "fixed-sop" not in str(rows)
    for rater, value in zip("wxyz", ("4", "4", "2", campaign.rubric.main.options[4].upper()), strict=True):
        filled = rows[0] | {
            "rater": rater,
            "value": value,
            "comment": f"From {rater}, in haste",
            "mood": "calm",
            "notes": "Checked",
            "format": "1.0",
        }
        with (path := tmp_path / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(filled))
            writer.writeheader()
            writer.writerows([filled, rows[1]])
        with path.open("rb") as file:
            reply = admin.post(f"/campaigns/{campaign.pk}/import/", {"file": file}, follow=True)
        assert "Labels added: 1" in reply.text and "were left out: mood." in reply.text
    assert [seat.answers["rating"] for seat in item.seats.order_by("number")] == [4, 4, 2, 5]
    assert item.seats.get(number=4).answers["comment"] == "From z, in haste\nChecked"
    assert Label.objects.get(tier="D").provenance["imported"]
    assert "w and x agreed, with imported labels" in admin.get(f"/campaigns/items/{item.pk}/").text


@pytest.mark.parametrize(
    ("name", "text"), [("upload", '[\n{"item": 1}\n]'), ("a.jsonl", '// Ours\n{"item": 1}')]
)
def test_json_that_is_not_json_lines_is_not_taken_for_a_table(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(Refusal, match="line 1 is not a JSON object; JSON Lines has one on each line"):
        exchange.how_read(tmp_path / name)
