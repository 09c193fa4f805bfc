from benchmark.geography import boundaries


def test_counties_and_states_are_found_by_place_and_by_name():
    assert (len(boundaries.counties()), len(boundaries.states())) == (3231, 56)
    assert boundaries.county_at(-96.8, 32.78).id == "48113"
    assert boundaries.county_at(-40, 30) is None
    assert [county.id for county in boundaries.find_counties("dallas county", "Texas")] == ["48113"]
    assert len(boundaries.find_counties("Dallas")) == 5
    assert boundaries.find_state("wy").name == "Wyoming"
