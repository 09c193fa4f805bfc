from wrb_web.leaderboard.presentation import gap_notice


def test_a_track_that_no_entry_finished_is_explained():
    board = {"columns": ["gwas", "T1", "T2"], "rows": [{"complete": ["T2"]}, {"complete": []}]}
    assert gap_notice(board).startswith("T1 cannot be scored")
    board["rows"][1]["complete"] = ["T1"]
    assert gap_notice(board) == ""
