from django.urls import path

from recognition.enrolment import transfer_views, views

urlpatterns = [
    path("me/upload/", views.upload_own_photos, name="upload"),
    path("manage/people/<int:person_id>/upload/", views.upload_person_photos, name="upload_for"),
    path("manage/people/<int:person_id>/photos/move/", transfer_views.move_photos, name="move_photos"),
    path("manage/people/<int:person_id>/merge/", transfer_views.merge_person, name="merge"),
]
