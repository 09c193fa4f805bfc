from django.db import models


class SeededApp(models.Model):
    """An app whose part of the demo is complete, and so is never added again."""

    app = models.CharField(max_length=100, primary_key=True)
    seeded_at = models.DateTimeField(auto_now_add=True)
