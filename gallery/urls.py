from django.urls import path

from gallery.views import own, people, review, site

urlpatterns = [
    path("me/", own.edit_own_person, name="me"),
    path("me/consent/", own.request_consent, name="consent"),
    path("me/photos/delete/", own.delete_own_photos, name="delete_own_photos"),
    path("me/download/", own.download_own_data, name="download"),
    path("me/erase/", own.erase_own_person, name="erase_me"),
    path("photos/<uuid:photo_id>.jpg", own.serve_photo, name="photo"),
    path("manage/people/", people.list_people, name="people"),
    path("manage/people/add/", people.add_person, name="add_person"),
    path("manage/people/<int:person_id>/", people.edit_person, name="person"),
    path("manage/people/<int:person_id>/photos/delete/", people.delete_photos, name="delete_photos"),
    path("manage/people/<int:person_id>/role/", people.set_role, name="role"),
    path("manage/people/<int:person_id>/erase/", people.erase_person, name="erase"),
    path("manage/review/", review.show_queue, name="review"),
    path("manage/review/decide/", review.apply_verdict, name="decide"),
    path("manage/settings/", site.edit_settings, name="site_settings"),
    path("manage/audit/", site.show_audit_log, name="audit"),
]
