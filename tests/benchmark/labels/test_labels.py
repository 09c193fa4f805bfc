import uuid

import pytest
from django.db import IntegrityError, transaction

from benchmark.contracts.errors import Refusal
from benchmark.labels.models import Label
from benchmark.labels.services import add_label, standing_labels

pytestmark = pytest.mark.django_db
SUBJECT = uuid.uuid4()
PROVENANCE = {"sources": [], "model": "m", "prompt": "p", "confidence": 0.5, "raters": [1, 2]}


def add(tier, value, provenance=PROVENANCE, **options):
    add_label("episode", SUBJECT, "risk", value, tier=tier, author="x", provenance=provenance, **options)
    return standing_labels("episode", [SUBJECT])[SUBJECT]["risk"].value


def test_the_strongest_tier_stands_and_simulated_gold_never_does():
    assert add("C", "model") == "model"
    assert add("B", "report") == "report"
    assert add("D", "made up", simulated=True, version=9) == "report"
    assert add("D", "gold") == "gold"
    assert add("D", "corrected", version=2) == "corrected"
    assert add("A", "observed") == "observed"
    assert add("D", "later", version=3) == "observed"


def test_a_label_needs_its_provenance_and_never_changes():
    with pytest.raises(Refusal, match="needs prompt, confidence"):
        add("C", 1, {"model": "m"})
    with pytest.raises(Refusal, match="two different raters"):
        add("D", 1, {"raters": [7, 7]})
    assert add("A", 1) == add("A", 1) == Label.objects.count()
    with pytest.raises(Refusal, match="higher version"):
        add("A", 2)
    with pytest.raises(IntegrityError, match="immutable"), transaction.atomic():
        Label.objects.update(value=2)
