from django.dispatch import Signal

# Sent inside the transaction of every change to people or their photos, with:
#   person_ids  whose name, rights or photos changed
#   erased      these people are about to be deleted: their rows still exist
gallery_changed = Signal()

# Sent inside the transaction that deletes photos, with their `photo_ids`.
pre_photo_delete = Signal()

# Sent inside the transaction of a merge, with `source_id` and `target_id`,
# before `gallery_changed` reports the source erased.
pre_merge = Signal()

# Sent before a `person` with an account is erased at their own request. Receivers return how many people they suspend.
pre_consent_withdrawal = Signal()

# Sent every few seconds by each running worker, for expiry and recovery. Receivers must be quick.
maintenance_tick = Signal()
