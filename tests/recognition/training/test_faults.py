"""Real commands, servers and workers, killed or upgraded at a bad moment."""

import contextlib
import json
import sqlite3

import httpx
import pytest

from tests.support.galleries import render_photo, write_people
from tests.support.processes import wait_until


def sql(site, statement):
    with (
        contextlib.closing(sqlite3.connect(site.data_directory / "facesite.sqlite3", timeout=60)) as database,
        database,
    ):
        return database.execute(statement).fetchall()


def names_by_command(site, *faces):
    for face in faces:
        (site.directory / f"{face}.jpg").write_bytes(render_photo(face))
    lines = site.run("identify", "--json", *(f"{face}.jpg" for face in faces)).stdout.splitlines()
    return [json.loads(line)["faces"][0]["name"] for line in lines]


def recogniser(site, server):
    """A function from a face to the name that the running server gives it."""
    headers = {"x-api-key": site.run("api_key", "Tests").stdout.split()[-1]}

    def name_of(face):
        url = f"{server.url}/api/v1/recognition/recognize"
        reply = httpx.post(url, headers=headers, files={"file": render_photo(face)}, trust_env=False, timeout=120)
        subjects = reply.json()["result"][0]["subjects"]
        return next((each["subject"] for each in subjects if each["similarity"] >= 0.6), None)

    return name_of


def test_an_import_killed_halfway_leaves_whole_people_and_can_be_run_again(site):
    people = write_people(site.directory / "people", {f"Person {number}": number % 10 for number in range(40)})
    counts = "select count(*), (select count(*) from gallery_photo), (select count(*) from training_photoembedding)"

    def stored():
        with contextlib.suppress(sqlite3.OperationalError):  # not migrated yet
            return sql(site, f"{counts} from gallery_person")[0]
        return 0, 0, 0

    importer = site.start("import_people", people)
    wait_until(lambda: stored()[0], timeout=120, interval=0.01)
    importer.kill()
    people_so_far, photos, embeddings = stored()
    assert people_so_far < 40
    assert photos == embeddings == 5 * people_so_far
    site.run("import_people", people)
    assert stored() == (40, 200, 200)


@pytest.mark.slow
def test_retraining_resumes_after_kill_9_of_the_worker(site):
    crowd = {f"Person {number}": 2 + number % 8 for number in range(100)}
    site.run("import_people", write_people(site.directory / "crowd", crowd, range(10)))
    site.run("import_people", write_people(site.directory / "people", {"Ada": 0}), "--public")
    site.run("retrain")
    server = site.serve()
    name_of, admin, worker = recogniser(site, server), server.sign_up_first_admin(), server.find_worker()
    admin.submit("/manage/training/retrain/", {"descriptor": "pixels"}, follow_redirects=False)

    def job():
        return sql(site, "select state, attempts from training_job where descriptor = 'pixels'")[0]

    wait_until(lambda: job() == ("running", 1), interval=0.005)
    worker.kill()
    assert (job(), name_of(0)) == (("running", 1), "Ada")
    assert sql(site, "select descriptor from training_activemodel where version_id is not null") == [("gradients",)]
    wait_until(lambda: job() == ("done", 2))
    assert sql(site, "select descriptor from training_activemodel where version_id is not null") == [("pixels",)]
    assert (name_of(0), name_of(1)) == ("Ada", None)


@pytest.mark.slow
def test_a_server_replaces_a_damaged_version(site):
    site.run("import_people", write_people(site.directory / "people", {"Ada": 0, "Ben": 1}), "--public")
    site.run("retrain")
    sql(site, "update training_audiencetransform set whitening_npz = zeroblob(5000)")
    assert names_by_command(site, 0, 2) == ["Ada", None]
    server = site.serve()
    wait_until(lambda: sql(site, "select version_id from training_activemodel") == [(2,)])
    assert "Damaged" in server.sign_up_first_admin().get("/manage/training/").text
    assert recogniser(site, server)(0) == "Ada"


def test_a_new_reference_model_derives_all_vectors_again_from_the_crops(site):
    site.run("import_people", write_people(site.directory / "people", {"Ada": 0, "Ben": 1}), "--public")
    assert "Version 1 is active" in site.run("retrain").stdout
    embeddings = 'select photo_id, fingerprint, "values" from training_photoembedding order by 1'
    expected = sql(site, embeddings)
    # What an earlier model would have left: another fingerprint, another length and other values.
    sql(site, "update training_photoembedding set fingerprint = 'earlier', \"values\" = randomblob(64)")
    sql(site, "update training_modelversion set fingerprint = 'earlier'")

    server = site.serve()
    wait_until(lambda: sql(site, embeddings) == expected)
    assert sql(site, "select version_id from training_activemodel") == [(2,)]
    name_of = recogniser(site, server)
    assert [name_of(face) for face in range(3)] == ["Ada", "Ben", None]
