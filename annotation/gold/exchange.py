"""A campaign's labels as CSV or JSON Lines, one row an answer, with pseudonyms."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.gold import raters, seats, showing
from annotation.gold.models import ARBITRATION, RETIRED, Campaign, Item, Rater, Seat
from annotation.gold.resolution import resolve
from annotation.gold.rubric import CANNOT_JUDGE, Rubric
from benchmark.contracts.errors import Refusal
from benchmark.readers.corrections import IGNORE, NONE, Corrections
from benchmark.readers.summary import summary
from benchmark.readers.tabular import Table, read_table, roles
from wrb_web.accounts.models import User

COLUMNS = (
    "item",
    "rater",
    "question",
    "value",
    "role",
    "cannot_judge",
    "reason",
    "subject_kind",
    "subject",
    "stratum",
    "institution",
    "seconds",
    "amendments",
    "independent",
    "simulated",
    "rubric",
    "rubric_version",
    "format",
    "imported",
)
SHEET_COLUMNS = ("item", "system_was_asked", "system_gave", "how_to_answer", "rater", "value")
_REMARK_COLUMNS = ("comment", "comments", "note", "notes", "remark", "remarks")
_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "'")
Row = dict[str, Any]


def released_seats(campaign: Campaign) -> QuerySet[Seat]:
    """Nothing of an item shows until both of its raters have sealed."""
    sealed = campaign.seats.filter(sealed_at__isnull=False, rater__labels_withdrawn=False)
    return (
        sealed.exclude(item__state=Item.State.OPEN)
        .select_related("rater", "item")
        .prefetch_related("amendments")
    )


def export_rows(campaign: Campaign, user: User) -> Iterator[Row]:
    released = list(released_seats(campaign).order_by("item", "number"))
    raters.note_seen(user, (seat.item.subject_id for seat in released))
    rubric = campaign.rubric
    golden: dict[object, Row] = {}
    for seat in released:
        assert seat.rater
        item, answers, place = seat.item, seat.current, seat.rater.institution.casefold()
        role = "reviewer" if not campaign.blind else "arbitrator" if seat.arbitrates else "rater"
        shared = {
            **dict.fromkeys(COLUMNS, ""),
            **{"item": str(item.pk), "subject_kind": item.subject_kind, "subject": str(item.subject_id)},
            **{"rubric": rubric.name, "rubric_version": campaign.rubric_version.version, "format": 1},
            "stratum": item.stratum,
            "simulated": campaign.simulated or seat.rater.simulated,
        }
        own = {
            **{
                "rater": seat.rater.pseudonym,
                "role": role,
                "independent": role == "rater",
                "reason": seat.reason,
            },
            "institution": place and f"I-{salted_hmac('institution', place).hexdigest()[:6]}",
            "cannot_judge": answers == CANNOT_JUDGE,
            "imported": seat.rater.imported,
            "seconds": round(seat.seconds, 1),
            "amendments": len(seat.amendments.all()),
        }
        for question in rubric.questions:
            if question.key in answers or question is rubric.main:
                yield shared | own | {"question": question.key, "value": answers.get(question.key)}
        if item.gold and seat.number <= 2:
            value = {"question": rubric.main.key, "value": item.gold[rubric.main.key]}
            gold = golden.setdefault(
                item.pk, shared | value | {"rater": "gold", "role": "gold", "independent": False}
            )
            gold["simulated"] |= shared["simulated"]
    yield from golden.values()


def csv_cell(value: Any) -> Any:
    if isinstance(value, list | bool):
        return json.dumps(value)
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA) else value


def export_text(campaign: Campaign, user: User, form: str) -> str:
    rows = export_rows(campaign, user)
    if form == "jsonl":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return _csv(COLUMNS, rows)


def _csv(columns: Sequence[str], rows: Iterable[Row]) -> str:
    # Every text is quoted, so that a spreadsheet that splits on semicolons cannot start a cell inside one.
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([columns, *([csv_cell(row.get(column, "")) for column in columns] for row in rows)])
    return text.getvalue()


def blank_sheet(campaign: Campaign) -> str:
    """A CSV row for each item, as blind as the screen, for a rater with no account to fill in."""
    asked = [question for question in campaign.rubric.questions if question.kind not in ("span", "polygon")]
    further = [question.key for question in asked if question is not campaign.rubric.main]
    how = "Your name or code under rater. " + " ".join(
        f"Under {q.key if q.key in further else 'value'}: {q.text} "
        + "; ".join(f"{n} {choice}" for n, choice in enumerate(q.choices, 1))
        + (f"{q.low:g} to {q.high:g}" if q.kind == "numeric" else "")
        + "." * bool(q.level)
        for q in asked
    )
    items = campaign.items.select_related("result__task", "episode__cube").order_by("id")
    rows = (
        dict(zip(SHEET_COLUMNS, (str(item.pk), *showing.as_text(item), how.strip()), strict=False))
        for item in items
    )
    return _csv([*SHEET_COLUMNS, *further, "cannot_judge"], rows)


def label_table(path: Path, corrections: Corrections = NONE) -> Table:
    from annotation.agreement.tables import with_rating_roles

    return with_rating_roles(read_table(path, ("item", "rater", "value"), corrections=corrections))


def _is_json(path: Path, content: bytes) -> bool:
    return path.suffix.lower() in (".jsonl", ".json") or bool(re.match(rb"[\s\[]*{", content))


def how_read(path: Path, corrections: Corrections = NONE) -> str:
    if _is_json(path, path.read_bytes().removeprefix(b"\xef\xbb\xbf")):
        return f"JSON Lines, with {sum(1 for _ in _read(path, corrections))} rows."
    return "; ".join(" ".join(line.split()) for line in summary(roles.shown(label_table(path, corrections))))


def _read(path: Path, corrections: Corrections) -> Iterator[tuple[int, Row]]:
    try:
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from None
    if not content.strip() or not _is_json(path, content):
        table = label_table(path, corrections)
        if corrections.missing:
            table = table.where(~table.raw("value").isin(corrections.missing))
        by_role = {role: table.raw(role) for role in ("item", "rater", "value", *table.roles.values())}
        for line, cells in (
            table.cells.drop(columns=list(table.roles)).assign(**by_role).to_dict("index").items()
        ):
            yield line, {key: cell.removeprefix("'") for key, cell in cells.items()}
        return
    for number, text in enumerate(content.splitlines(), 1):
        try:
            if text.strip():
                yield number, dict(json.loads(text))
        except (ValueError, TypeError):
            raise Refusal(
                f"{path}: line {number} is not a JSON object; JSON Lines has one on each line"
            ) from None


def _true(value: Any) -> bool:
    return str(value).casefold() in ("true", "1", "yes", "x")


def _by_column(row: Row, rubric: Rubric) -> dict[str, str]:
    """The columns that answer a further question, with that question's key."""
    asked = {question.key: question.key for question in rubric.questions[1:]}
    if remarks := next((question.key for question in rubric.questions if question.kind == "comment"), None):
        asked = dict.fromkeys(_REMARK_COLUMNS, remarks) | asked
    return {column: key for column, key in asked.items() if row.get(column) not in (None, "")}


def unused_columns(campaign: Campaign, path: Path, corrections: Corrections = NONE) -> list[str]:
    """Those that hold something, and that an import does not read."""
    rows = [row for _, row in _read(path, corrections)]
    filled = {column for row in rows for column, cell in row.items() if cell not in (None, "")}
    read = {
        *COLUMNS,
        *SHEET_COLUMNS,
        *(column for row in rows for column in _by_column(row, campaign.rubric)),
    }
    return sorted(filled - read - {IGNORE})


@transaction.atomic
def import_labels(campaign: Campaign, path: Path, corrections: Corrections = NONE) -> dict[str, int]:
    """Seals labels that were made elsewhere, by any number of raters. All or nothing.

    A label that is there already is skipped, and so is a row of the sheet that was left blank.
    """
    items = {str(key): item for item in campaign.items.all() for key in (item.pk, item.subject_id)}
    keys = [question.key for question in campaign.rubric.questions]
    comments = {question.key for question in campaign.rubric.questions if question.kind == "comment"}
    labels: dict[tuple[bool, Item, str], Row] = defaultdict(
        lambda: {"answers": {}, "remarks": defaultdict(dict)}
    )
    for line, row in _read(path, corrections):
        further = [(key, row[column]) for column, key in _by_column(row, campaign.rubric).items()]
        blank = row.get("value") in (None, "") and not further and not _true(row.get("cannot_judge"))
        if blank or row.get("role") == "gold":  # Gold follows from the rest.
            continue
        place, name = f"{path}: line {line}", str(row.get("rater") or "")
        item = items.get(str(row.get("item")).lower()) or items.get(str(row.get("subject")).lower())
        if not item or not 0 < len(name) <= 80 or (key := row.get("question") or keys[0]) not in keys:
            raise Refusal(
                f"{place} needs an item of this campaign, a rater, and a question among {', '.join(keys)}"
            )
        if (rubric := row.get("rubric")) and rubric != campaign.rubric.name:
            raise Refusal(f"{place} is of the rubric {rubric}, and this campaign's is {campaign.rubric.name}")
        if not re.fullmatch(r"1([.,]0+)?", stated := str(row.get("format") or 1)):
            raise Refusal(f"{place} is of format {stated}, and only format 1 is known")
        label = labels[row.get("role") == "arbitrator", item, name]
        for answered, value in [(key, row.get("value")), *further]:
            if answered in comments:  # Several columns or rows may hold remarks, and none is dropped.
                label["remarks"][answered][str(value or "")] = None
                label["answers"][answered] = "\n".join(filter(None, label["remarks"][answered]))
            elif label["answers"].setdefault(answered, value) != value:
                raise Refusal(f"{place} gives a second, different answer of {name} to {answered}")
        label["answers"]["cannot_judge"] = _true(row.get("cannot_judge"))
        label.setdefault("row", row | {"place": place})
    added = 0
    for (arbitrates, item, name), label in sorted(labels.items(), key=lambda pair: pair[0][0]):
        try:
            added += _seat(item, name, arbitrates, label["answers"], label["row"])
        except Refusal as refusal:
            raise Refusal(f"{label['row']['place']}: {refusal}") from None
    return {"added": added, "skipped": len(labels) - added}


def _seat(item: Item, name: str, arbitrates: bool, given: Row, row: Row) -> bool:
    answers, simulated = seats.cleaned(item, given), _true(row.get("simulated"))
    details = {
        "imported": True,
        "simulated": simulated,
        "institution": str(row.get("institution") or "")[:200],
    }
    rater, _ = Rater.objects.get_or_create(pseudonym=name, defaults=details)
    if held := item.seats.filter(rater=rater).first():
        if held.current != answers:
            raise Refusal(f"{name} already has another label on this item")
        return False
    if not rater.imported or simulated > rater.simulated:
        raise Refusal(f"the pseudonym {name} belongs to another rater here")
    free = item.seats.select_for_update().filter(rater=None).order_by("number")
    if not (
        seat := (free.filter(number=ARBITRATION) if arbitrates else free.exclude(number=ARBITRATION)).first()
    ):
        if arbitrates:
            raise Refusal("this item is not in dispute, or has its arbitrator already")
        # Further raters count toward agreement, as the overlap's do.
        number = item.seats.filter(number__gt=ARBITRATION, number__lt=RETIRED).count() + 1
        Item.objects.filter(pk=item.pk, raters__lt=number).update(raters=number)
        seat = Seat(campaign=item.campaign, item=item, number=number)
    seat.rater, seat.answers, seat.sealed_at = rater, answers, timezone.now()
    seat.reason = str(row.get("reason") or "")
    seat.save()
    resolve(item.pk)
    return True
