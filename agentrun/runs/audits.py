from collections.abc import Iterator

from agentrun.ledger.chain import BrokenChain
from agentrun.runs.models import Result, StoredEpisode
from benchmark.evidence import store


def ledger_chains() -> Iterator[str]:
    """Ledgers match their hash chains"""
    for episode in StoredEpisode.objects.filter(length__gt=0).only("head", "length", "run").iterator():
        try:
            episode.ledger()
        except BrokenChain as broken:
            yield f"episode {episode.pk} of run {episode.run_id}: {broken}"


def products_are_kept() -> Iterator[str]:
    """Answers' artifacts are in the store"""
    named = Result.objects.exclude(products={}).values_list("products", flat=True).iterator(5000)
    blobs = {store.path_of("blobs", product["blob"]) for products in named for product in products.values()}
    return store.faults_of(sorted(blobs - store.current().entries("blobs").keys()))


CHECKS = [ledger_chains, products_are_kept]
