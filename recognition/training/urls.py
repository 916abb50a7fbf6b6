from django.urls import path

from recognition.training import views

urlpatterns = [
    path("manage/training/", views.show_overview, name="training"),
    path("manage/training/status/", views.show_status, name="training_status"),
    path("manage/training/retrain/", views.start_retraining, name="retrain"),
    path("manage/training/compare/", views.compare_descriptors, name="compare_descriptors"),
    path("manage/training/sface/", views.install_sface, name="install_sface"),
    path("manage/training/jobs/<int:job_id>/cancel/", views.cancel_job, name="cancel_job"),
    path("manage/training/versions/<int:version_id>/", views.show_version, name="version"),
    path("manage/training/versions/<int:version_id>/activate/", views.activate_version, name="activate_version"),
    path("manage/training/eigenfaces/<int:number>.png", views.serve_eigenface, name="eigenface"),
]
