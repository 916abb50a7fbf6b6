"""The sentence that is displayed for each review reason."""

from django import template

from gallery.models import ReviewReason

register = template.Library()

DESCRIPTIONS: dict[str, str] = {
    ReviewReason.LOOKALIKE: "Looks like someone else in the gallery.",
    ReviewReason.UNVERIFIED: "Added after approval, and not matched with any approved photo.",
    ReviewReason.INCONSISTENT: "Does not seem to show the same person as the other photos.",
    ReviewReason.OUTLIER: "Unlike this person’s other photos.",
    ReviewReason.ERASED_FACE: "Looks like someone who has been erased.",
}


@register.filter
def describe_review_reason(reason: str) -> str:
    return DESCRIPTIONS.get(reason, "")


def describe_to_owner(reason: str) -> str:
    """It never mentions another person: their being enrolled may be hidden from the photo's owner."""
    return (
        DESCRIPTIONS[reason] if reason == ReviewReason.INCONSISTENT else "The site could not confirm that it shows you."
    )
