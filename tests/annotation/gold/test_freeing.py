import pytest

from annotation.gold import seats


@pytest.mark.parametrize("way", ["disable", "lost role", "command", "page"])
def test_a_held_seat_goes_back_to_the_queue_and_its_draft_is_kept(make_campaign, join, wrb, client_as, way):
    campaign = make_campaign()
    holder = join(campaign)
    seats.save_draft(seat := seats.claim(holder.rater, campaign), {"rating": 4}, 0)
    if way == "page":
        assert (
            "held 1 seat,"
            in client_as("admin").post(f"/people/{holder.user.pk}/", {"free": ""}, follow=True).text
        )
    else:
        action, *rest = {
            "disable": ["disable"],
            "lost role": ["roles", "--role", "analyst"],
            "command": ["free-seats"],
        }[way]
        wrb("user", action, holder.user.username, *rest)
    seat.refresh_from_db()
    assert seat.rater is None and holder.rater.passes.get().draft == {"rating": 4}
