from django.db import connection
from django.test.utils import CaptureQueriesContext

from agentrun.runs.models import StoredEpisode
from tests.support.pages import furnish, run_queued_jobs


def queries_of(pages):
    counts = {}
    for number, (client, address) in enumerate(pages):
        client.get(address)  # A first visit records a sighting, fills caches and may queue a job.
        run_queued_jobs()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200, address
        counts[number, address] = len(queries)
    return counts


def test_no_page_makes_more_queries_as_rows_grow(db):
    """At the smaller size no list fills its page, so a query for each row would show."""
    growth, pages = furnish()
    growth.grow_to(4)
    few = queries_of(pages())
    growth.grow_to(32)
    assert (
        StoredEpisode.objects.filter(run__in=growth.runs + growth.chain_runs).count() == 750_000 * 32 / 4000
    )
    many = queries_of(pages())
    grown = {page: (few[page], count) for page, count in many.items() if count > few[page]}
    assert [address for _, address in grown] == ["/cubes/?page=2"], grown  # It was empty.
    assert {page: count for page, count in many.items() if count > 30} == {}
