from typing import Any

from django import forms

from gallery.errors import OperationRejectedError
from gallery.models import Origin, Person, SignupMode, SiteSettings, Visibility
from gallery.names import clean_name
from gallery.stale_forms import EditForm

CONSENT_TEXT = (
    "This site may keep small pictures of my face, and numbers worked out from them, and use them to put my name "
    "to my face for the people I chose. Its admins can see those pictures. I can download or erase all of it at "
    "any time from my own page; only a backup made before then would still hold it."
)
TARGET_FPIR_DENOMINATORS = (50, 100, 200, 500, 1000)


class NameField(forms.CharField):
    def clean(self, value: Any) -> str:
        name = super().clean(value)
        try:
            return name if self.disabled else clean_name(name)
        except OperationRejectedError as error:
            raise forms.ValidationError(str(error)) from error


def get_inheritance_note(person: Person) -> str:
    return "A merge with another record made it stricter than was chosen." if person.is_visibility_inherited else ""


class DetailsForm(forms.Form):
    name = NameField(label="Your name", widget=forms.TextInput({"autocomplete": "name", "dir": "auto"}))
    visibility = forms.ChoiceField(label="Who may see your name?", choices=Visibility, widget=forms.RadioSelect)


class OwnDetailsForm(EditForm, DetailsForm):
    def __init__(self, person: Person, data: Any, *, is_name_locked: bool) -> None:
        super().__init__(data, initial={"name": person.name, "visibility": person.visibility})
        self.fields["visibility"].help_text = get_inheritance_note(person)
        if is_name_locked:
            self.fields["name"].disabled = True
            self.fields["name"].help_text = "An admin approved this name, and can change it for you."


class ConsentForm(DetailsForm):
    consent = forms.BooleanField(
        label="I agree to this:",
        help_text=CONSENT_TEXT,
        error_messages={"required": "Nothing is stored without your consent."},
    )


class PersonForm(forms.Form):
    """An admin's view of someone's details."""

    name = NameField(widget=forms.TextInput({"autocomplete": "off", "dir": "auto"}))
    visibility = forms.ChoiceField(
        label="Who may see the name?",
        choices=[*Visibility.choices[:-1], (Visibility.PRIVATE, "Only admins")],
        initial=Visibility.PRIVATE,
        widget=forms.RadioSelect,
    )


class PersonEditForm(EditForm, PersonForm):
    def __init__(self, person: Person, data: Any) -> None:
        super().__init__(data, initial={"name": person.name, "visibility": person.visibility})
        if person.origin == Origin.SELF:
            self.fields["visibility"].disabled = True
            self.fields["visibility"].help_text = f"Only they can change this. {get_inheritance_note(person)}".strip()


class SiteSettingsForm(EditForm, forms.ModelForm):
    stranger_rate = forms.TypedChoiceField(
        label="Strangers given a name by mistake",
        choices=[(1 / count, f"About 1 photo in {count:,}") for count in TARGET_FPIR_DENOMINATORS],
        coerce=float,
        help_text="It is an average: lookalikes are named more often. A stricter rate also calls members “unknown” "
        "more often. The default is 1 in 200.",
    )
    signup_mode = forms.ChoiceField(label="Who may sign up?", choices=SignupMode, widget=forms.RadioSelect)

    class Meta:
        model = SiteSettings
        fields = ("stranger_rate", "signup_mode", "require_approval", "visitors_may_watch", "learn_strangers")
        labels = {
            "require_approval": "New people need approval",
            "visitors_may_watch": "Visitors may use the live page",
            "learn_strangers": "Learn returning strangers",
        }
        help_texts = {
            "require_approval": "Until you approve a person, or another face they add, only their own camera uses it.",
            "visitors_may_watch": "Without signing in. They see only the names that are open to everyone.",
            "learn_strangers": "Keeps small pictures of unknown faces for a while, so that you can name those who "
            "keep coming back. These people have not consented; the live page tells them it is on.",
        }
