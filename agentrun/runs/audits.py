from collections.abc import Iterator

from agentrun.ledger.chain import BrokenChain
from agentrun.runs.models import StoredEpisode


def ledger_chains() -> Iterator[str]:
    """Ledgers match their hash chains"""
    for episode in StoredEpisode.objects.filter(length__gt=0).only("head", "length", "run").iterator():
        try:
            episode.ledger()
        except BrokenChain as broken:
            yield f"episode {episode.pk} of run {episode.run_id}: {broken}"


CHECKS = [ledger_chains]
