from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """Gives every form the site's layout."""

    form_template_name = "facesite/forms/form.html"
    field_template_name = "facesite/forms/field.html"
