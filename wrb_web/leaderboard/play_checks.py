from wrb_web.leaderboard.disclosure import check_playable as check

__all__ = ["check"]
