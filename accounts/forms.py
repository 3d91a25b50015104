import calendar

from django import forms
from django.contrib.auth.password_validation import validate_password

from accounts.models import Organisation, Role, Scope
from common.formatting import CURRENCY_SIGNS


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="At least 10 characters.",
    )


class SetupForm(PasswordForm):
    organisation = forms.CharField(label="Organisation name", max_length=120, help_text="It appears on receipts.")
    email = forms.EmailField(label="Your e-mail address", max_length=254)

    field_order = ["organisation", "email", "password"]


class NewOrganisationForm(forms.Form):
    name = forms.CharField(label="Organisation name", max_length=120, help_text="It appears on receipts.")


class OrganisationForm(forms.ModelForm[Organisation]):
    fiscal_start_month = forms.TypedChoiceField(
        label="The fiscal year starts in", coerce=int, choices=list(enumerate(calendar.month_name))[1:]
    )
    currency = forms.ChoiceField(label="Currency for removals", choices=[(code, code) for code in CURRENCY_SIGNS])

    class Meta:
        model = Organisation
        fields = ["name", "fiscal_start_month", "currency", "auditor_email", "user_labels"]
        labels = {"auditor_email": "Your auditor's e-mail address", "user_labels": "User labels, as they arrive"}
        help_texts = {
            "auditor_email": "Gets each receipt's hash as it is issued, which makes a later rewrite evident.",
            "user_labels": "They are often e-mail addresses. This applies from now on.",
        }


class InvitationForm(forms.Form):
    email = forms.EmailField(label="E-mail address", max_length=254)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.MEMBER)


class KeyForm(forms.Form):
    name = forms.CharField(max_length=80, help_text="What will use it.")
    scope = forms.ChoiceField(choices=Scope.choices)
    source_name = forms.CharField(
        label="Source", max_length=80, required=False, help_text="Files what this key sends under a source of its own."
    )
