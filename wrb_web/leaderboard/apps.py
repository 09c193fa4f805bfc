from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "wrb_web.leaderboard"
