"""Replaces Django's `{% csrf_token %}` in all templates, so that no form can omit its submission id."""

import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

SUBMISSION_ID_FIELD = "submission_id"

register = template.Library()


@register.simple_tag(name="csrf_token", takes_context=True)
def render_form_tokens(context: template.Context) -> str:
    # autocomplete="off" stops a browser from restoring a used id into a reloaded page.
    return format_html(
        '{}<input type="hidden" name="{}" value="{}" autocomplete="off">',
        CsrfTokenNode().render(context),
        SUBMISSION_ID_FIELD,
        secrets.token_urlsafe(16),
    )
