from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "wrb_web.site"
