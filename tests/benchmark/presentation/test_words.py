from datetime import UTC, datetime

import pytest

from benchmark.displays.viewing import Selection, Viewing
from benchmark.presentation.words import Clock, amount, event

NOW = datetime(2019, 6, 10, 21, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "shown", "hidden"),
    [
        ("precipitation_rate in mm h-1 at 2019-06-10T21:20:00Z", "rain rate in mm/h at 21:20 UTC", None),
        ("to 2019-06-11T06:00:00Z", "to 06:00 UTC on 11 June 2019", "to 06:00 UTC tomorrow"),
        ("7:50 pm Chicago time on 8 June 2019", None, "7:50 pm Chicago time 2 days ago"),
        ("09 Jun 19:50 UTC. Down.", "19:50 UTC on 9 June 2019. Down.", "19:50 UTC yesterday. Down."),
        ("'a-3c6f1fff55b8' is in degF", "an earlier result is in °F", None),
    ],
)
def test_the_protocols_texts_become_words_and_hide_their_dates_on_request(text, shown, hidden):
    assert Clock(NOW).plain(text) == (shown or text)
    assert Clock(NOW, hide_dates=True).plain(text) == (hidden or shown)


def test_events_and_amounts():
    assert event("precipitation_rate", 16, "mm h-1") == "rain of 16 mm/h or more"
    assert event("air_temperature_min", -10, "degC", "below") == "a daily low of -10 °C or less"
    assert [amount(value, "km2") for value in (12345.6, 0.51234, None)] == [
        "12,346 km²",
        "0.512 km²",
        "not known",
    ]


def test_masking_a_bulletins_date_keeps_its_hour():
    viewing = Viewing(Selection([], None, NOW), hide_dates=True)
    assert viewing.masked("09 Jun 19:50 UTC, and June 9, 2019") == "[date] 19:50 UTC, and [date]"


def test_a_period_that_ends_on_another_day_names_both_days():
    period = datetime(2019, 6, 10, tzinfo=UTC), datetime(2019, 6, 11, tzinfo=UTC)
    assert Clock(NOW).period(*period) == "from 00:00 UTC on 10 June 2019 to 00:00 UTC on 11 June 2019"
    assert Clock(NOW, hide_dates=True).period(*period) == "from 00:00 UTC today to 00:00 UTC tomorrow"
