from django.db import models


class Tally(models.Model):
    """What all workers counted in one hour. The home page reads these, and never the turns."""

    hour = models.BigIntegerField(primary_key=True)  # since the epoch
    counts = models.JSONField(default=dict)  # {measure: {label: count}}
    batches = models.JSONField(default=list)  # the latest that were added, so that a retry adds nothing twice

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"tally of hour {self.hour}"
