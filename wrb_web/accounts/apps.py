from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "wrb_web.accounts"
