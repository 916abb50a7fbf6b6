"""Makes every HTML form idempotent. A view needs no code for it, and a template only `{% csrf_token %}`."""
