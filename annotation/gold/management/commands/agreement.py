from argparse import ArgumentParser
from typing import Any

from benchmark.readers import corrections
from benchmark.readers.summary import summary
from wrb_web.cli import WrbCommand
from wrb_web.formatting import number


class Command(WrbCommand):
    help = "Measure the agreement in a table of ratings, wide or long."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file")
        add("--level", required=True, type=str.lower, choices=["nominal", "ordinal", "interval", "ratio"])
        add("--order", nargs="+", default=[], metavar="WORD", help="the scale's words, lowest first")
        add("--question", default="", help="in a campaign's export; default: the first")
        corrections.add_options(parser, ratings=True)

    def run(self, **options: Any) -> dict[str, Any]:
        from annotation.agreement.report import report
        from annotation.agreement.tables import ratings_in

        level, stated = options["level"], corrections.from_options(options)
        ratings, names, read = ratings_in(
            options["file"], level, order=options["order"], question=options["question"], corrections=stated
        )
        found = report(ratings, level, names) | {"read": read}
        if read["layout"] == "counts":  # These need to know who rated.
            icc = {form: value if form.startswith("1") else None for form, value in found["icc"].items()}
            found |= {"weighted_kappa": None, "severity": {}, "icc": icc}
        return found

    def describe(self, document: dict[str, Any]) -> str:
        bounds = " to ".join(number(bound, 3) for bound in document["interval"] or ())
        alpha = f"{number(document['alpha'], 3)} (95% interval {bounds or 'undefined'})"
        if document["alpha"] is None:
            alpha = "undefined: " + (
                "all ratings are the same" if document["paired_items"] else "no item was rated twice"
            )
        others = {
            "Raw agreement": document["raw_agreement"],
            "Gwet's AC": document["gwet_ac"],
            "Fleiss's kappa": document["fleiss_kappa"],
            "Mean pairwise kappa": document["weighted_kappa"],
            **{f"ICC({form})": value for form, value in document["icc"].items()},
        }
        return "\n".join(
            [
                *summary(document["read"]),
                "",
                "Items {items} ({paired_items} rated twice or more), raters {raters}, ratings {ratings}".format(
                    **document
                ),
                f"Krippendorff's alpha, {document['level']}: {alpha}",
                *(f"{name}: {number(value, 3)}" for name, value in others.items() if value is not None),
            ]
        )
