"""A site of 10,000 synthetic people with 10 photos each: python -m tests.benchmarks.large_gallery [PEOPLE]

It needs about 3 GB of disk.
"""

import contextlib
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.faces import encode_jpeg, load_orl_people, render_jpeg_clip, render_scene
from tests.support.processes import SiteEnvironment, wait_until
from tests.support.socket_client import CameraClient

MEGABYTE = 2**20
PAGES = ["people/", "people/?q=synthetic+9", "people/2/", "review/", "training/", "keys/", "settings/", "audit/"]
ADA, BEN = list(load_orl_people().values())[:2]


def inside(site, expression):
    return site.run_python(f"from tests.benchmarks.synthetic_gallery import *; print({expression})")


def retrain(site, label):
    started, process, peak = time.perf_counter(), site.start("retrain"), 0
    while process.popen.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.popen.memory_info().rss)
        time.sleep(0.02)
    seconds = time.perf_counter() - started
    version, own_seconds = site.run_python(
        "from recognition.training.models import *; v = ModelVersion.objects.last(); print(v.pk, v.duration_seconds)"
    ).split()
    print(f"retraining {label}: {float(own_seconds):.2f} s; whole command {seconds:.1f} s, {peak / MEGABYTE:.0f} MB")
    return version


def web_megabytes(server):
    worker = server.find_worker()
    return max(process.memory_info().rss for process in server.get_process_tree() if process != worker) / MEGABYTE


def measure_server(site, version):
    server = site.serve()
    admin = server.sign_up_first_admin()
    member = server.sign_up("Ben", "ben")
    with contextlib.ExitStack() as stack:
        headers = (None, member.socket_headers, admin.socket_headers)
        cameras = [stack.enter_context(CameraClient(server.socket_url, each)) for each in headers]
        for camera in cameras:
            camera.wait_for_names(render_jpeg_clip(ADA[5:]), "Ada")
        print(f"web process with a visitor, a member and an admin watching: {web_megabytes(server):.0f} MB")

        pages = [f"/manage/{page}" for page in [*PAGES, f"training/versions/{version}/"]]
        queries = re.findall(r"\d+", inside(site, f"count_queries(User.objects.get(username='grace'), {pages})"))
        for page, count in zip(pages, queries, strict=True):
            seconds = statistics.median(admin.get(page).raise_for_status().elapsed.total_seconds() for _ in range(9))
            print(f"  {page}: {1000 * seconds:.0f} ms, {count} queries")

        frames = render_jpeg_clip(BEN[5:])
        photos = [("photos", encode_jpeg(render_scene(photo))) for photo in BEN[:5]]
        member.submit("/me/upload/", files=photos, follow_redirects=False)
        queue = admin.get("/manage/review/").text
        ticked = {field: re.findall(rf'name="{field}" value="(\d+)"', queue) for field in ("person", "revision")}
        admin.submit("/manage/review/decide/", {"verdict": "approve", **ticked}, follow_redirects=False)
        saved = time.perf_counter()
        cameras[0].wait_for_names(frames, "Ben")
        print(f"an approved enrolment reaches a visitor's camera in {time.perf_counter() - saved:.2f} s")

        peaks = []

        def retrained():
            peaks.append(web_megabytes(server))
            cameras[0].request_reply(frames[0])
            return "<progress" not in admin.get("/manage/training/status/").text

        wait_until(retrained, timeout=400, interval=0.1)
        for _ in range(100):
            time.sleep(0.1)
            retrained()
        print(f"web process through the retraining that follows: peak {max(peaks):.0f} MB, then {peaks[-1]:.0f} MB")


def main(people=10_000):
    with tempfile.TemporaryDirectory() as scratch, SiteEnvironment(Path(scratch)) as site:
        (site.directory / "people" / "Ada").mkdir(parents=True)
        for number, photo in enumerate(ADA[:5]):
            (site.directory / "people" / "Ada" / f"{number}.jpg").write_bytes(encode_jpeg(render_scene(photo)))
        site.run("import_people", "people", "--public")
        for total in (100, people):
            inside(site, f"grow_gallery({total})")
            version = retrain(site, f"{total:,} people")
        print("a frame:", inside(site, "measure_frame_costs()"))
        measure_server(site, version)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
