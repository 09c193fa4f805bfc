from django.conf import settings
from django.db import models


class Receipt(models.Model):
    """The reply to a request that carried an idempotency key, kept so that a retry changes nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    key = models.CharField(max_length=100)
    request = models.CharField(max_length=64, help_text="A digest of its path and body.")
    status = models.PositiveSmallIntegerField()
    reply = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_receipt_a_key", fields=["user", "key"])]
