"""Comparisons with stored timestamps, which lie in the future once the system clock has been set back."""

from datetime import datetime, timedelta

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

# Between the machines of one site. A timestamp further ahead than this was written by a wrong clock.
MAX_CLOCK_SKEW = timedelta(minutes=1)


def get_latest_plausible_time() -> datetime:
    return timezone.now() + MAX_CLOCK_SKEW


def build_expiry_filter(field_name: str, lifetime: timedelta) -> Q:
    """Matches rows older than `lifetime`, and rows dated in the future, whose age is unknown."""
    return ~Q(**{f"{field_name}__range": (timezone.now() - lifetime, get_latest_plausible_time())})


def get_next_timestamp(rows: QuerySet, field_name: str) -> datetime:
    """The current time, raised if necessary so that it sorts after `field_name` of all `rows`."""
    now, latest = timezone.now(), rows.aggregate(latest=Max(field_name))["latest"]
    return max(now, latest + timedelta.resolution) if latest else now
