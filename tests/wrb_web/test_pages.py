def test_jobs_page(live_server, page, make_user, sign_in):
    sign_in(page, make_user("researcher"))
    page.goto(live_server.url + "/jobs/")
    assert page.get_by_text("No jobs yet").is_visible()
