from django.urls import include, path
from django.views.generic import RedirectView

from facesite import errors, health, pages
from facesite.accounts import links, sessions, signup

urlpatterns = [
    path("", pages.show_home, name="home"),
    path("eigenfaces.webp", pages.serve_mosaic, name="front_picture"),
    path("healthz", health.get_health, name="healthz"),
    path("trust/", pages.show_certificate_instructions, name="trust"),
    path("trust/facesite-ca.crt", pages.serve_ca_certificate, name="authority"),
    path("signup/", signup.sign_up, name="signup"),
    path("join/<slug:token>/", signup.sign_up, name="join"),
    path("login/", sessions.SignInView.as_view(), name="login"),
    path("logout/", sessions.sign_out, name="logout"),
    path("me/password/", sessions.ChangePasswordView.as_view(), name="password"),
    path("reset/<uidb64>/<token>/", sessions.ResetPasswordView.as_view(), name="reset_password"),
    path("manage/", RedirectView.as_view(pattern_name="people"), name="manage"),
    path("manage/invitations/", links.manage_invitations, name="invitations"),
    path("manage/invitations/<int:invitation_id>/withdraw/", links.withdraw_invitation, name="withdraw_invitation"),
    path("manage/people/<int:person_id>/reset-link/", links.create_reset_link, name="reset_link"),
    path("", include("gallery.urls")),
    path("", include("recognition.live.urls")),
    path("", include("recognition.enrolment.urls")),
    path("", include("recognition.training.urls")),
    path("", include("recognition.api.urls")),
]

handler400 = errors.render_bad_request
handler403 = errors.render_forbidden
handler404 = errors.render_not_found
handler500 = errors.render_server_error
