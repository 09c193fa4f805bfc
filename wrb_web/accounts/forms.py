from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm

from wrb_web.accounts import throttle
from wrb_web.accounts.models import Role, Scope, User

PASSWORD_HELP = "Ten characters or more, and not a common password."
_WORK = {
    Role.FORECASTER: "works cases",
    Role.EXPERT: "labels agents' answers",
    Role.AUDIENCE_RATER: "reads messages",
    Role.RESEARCHER: "runs agents",
    Role.ANALYST: "asks about data",
    Role.ADMIN: "does everything",
}
ROLE_CHOICES = [(role.value, f"{role.label}: {_WORK[role]}") for role in Role]


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The username or password is wrong.",
    }
    retry_after = 0

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        try:
            throttle.begin_attempt(username, self.request.META.get("REMOTE_ADDR", ""))
        except throttle.Throttled as refusal:
            self.retry_after = refusal.seconds
            raise forms.ValidationError(str(refusal)) from None
        cleaned = super().clean()
        throttle.forget_attempts(username)
        return cleaned


class JoinForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["username", "name", "email", "institution"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].help_text = ""


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "email", "institution"]


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, so that you know which to revoke.")
    scopes = forms.MultipleChoiceField(
        choices=Scope.choices, widget=forms.CheckboxSelectMultiple, initial=[Scope.READ]
    )


class InvitationForm(forms.Form):
    note = forms.CharField(label="Whom it is for", max_length=200)
    roles = forms.MultipleChoiceField(choices=ROLE_CHOICES, widget=forms.CheckboxSelectMultiple)


class AccessForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=ROLE_CHOICES, widget=forms.CheckboxSelectMultiple, required=False
    )
    is_active = forms.BooleanField(
        label="May sign in",
        required=False,
        help_text="Off also stops their sessions and tokens. Their work is kept.",
    )
