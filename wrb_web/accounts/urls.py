from django.contrib.auth.views import LogoutView
from django.urls import path

from wrb_web.accounts.access import public
from wrb_web.accounts.views import entry, own, people

app_name = "accounts"
urlpatterns = [
    path("sign-in/", public(entry.SignIn.as_view()), name="sign-in"),
    path("sign-in/<slug:secret>/", entry.link, name="link"),
    path("sign-out/", public(LogoutView.as_view()), name="sign-out"),
    path("join/<slug:secret>/", entry.join, name="join"),
    path("account/", own.account, name="account"),
    path("account/tokens/", own.tokens, name="tokens"),
    path("account/tokens/<uuid:token_id>/revoke/", own.revoke_token, name="revoke-token"),
    path("people/", people.people, name="people"),
    path("people/<uuid:user_id>/", people.person, name="person"),
    path("people/invitations/<uuid:invitation_id>/withdraw/", people.withdraw_invitation, name="withdraw"),
]
