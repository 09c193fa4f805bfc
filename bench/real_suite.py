"""From an empty home to real-1's test scores: the time of the two commands, and the memory of all their processes."""

from contextlib import closing

from bench.commands import measured
from bench.measure import real_data
from tests.support.stack import Stack


def main() -> None:
    with closing(Stack()) as stack:
        card = measured(stack, "wrb suite get", "suite", "get", "real-1", "--from", real_data())
        played = measured(
            stack, "wrb eval", "eval", "--suite", "real-1", "--agent", "screened-sop", "--split", "test"
        )
    families = {
        track: len({item["family"] for item in played["items"] if item["track"] == track})
        for track in played["tracks"]
    }
    print(
        f"Digest {card['digest'][:16]}; failed {played['failed']}; GWAS {played['gwas']:.3f}; families {families}"
    )
