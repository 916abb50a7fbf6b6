"""Password reset tokens, of which only an account's newest is valid."""

import secrets

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator

from facesite.models import PasswordResetNonce
from gallery.revisions import lock_gallery


class ResetTokenGenerator(PasswordResetTokenGenerator):
    def rotate_token(self, user: User) -> str:
        """Returns a new token, and invalidates the earlier ones of `user`."""
        with lock_gallery():
            PasswordResetNonce.objects.update_or_create(user=user, defaults={"value": secrets.token_hex(16)})
            return self.make_token(user)

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        nonce = PasswordResetNonce.objects.filter(user=user).values_list("value", flat=True).first()
        return super()._make_hash_value(user, timestamp) + (nonce or "")


reset_token_generator = ResetTokenGenerator()
