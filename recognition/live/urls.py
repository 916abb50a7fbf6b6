from django.urls import path

from recognition.enrolment import capture
from recognition.live import status, views
from recognition.live.unknown_faces import views as unknown_face_views

urlpatterns = [
    path("live/", views.show_live_page, name="live"),
    path("live/photo/", views.identify_uploaded_photo, name="try_photo"),
    path("live/status/", status.get_site_status, name="site_status"),
    path("enrol/", capture.show_enrolment_page, name="enrol"),
    path("manage/strangers/", unknown_face_views.list_clusters, name="strangers"),
    path("manage/strangers/photos/<uuid:crop_id>/", unknown_face_views.serve_crop, name="stranger_photo"),
    path("manage/strangers/<int:cluster_id>/name/", unknown_face_views.name_cluster, name="name_stranger"),
    path("manage/strangers/<int:cluster_id>/discard/", unknown_face_views.discard_cluster, name="discard_stranger"),
]
