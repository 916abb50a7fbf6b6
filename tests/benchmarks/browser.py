"""The live page in Chromium, with a 30 fps fake camera: overlay rate, delay, and time until a name shows.

python -m tests.benchmarks.browser [--seconds 30]
"""

import argparse

import numpy as np
from playwright.sync_api import expect

from facesite.serving.supervisor import get_default_worker_count
from tests.benchmarks.load import NAME, load_footage, start_site
from tests.support.chromium import Chromium
from tests.support.faces import encode_jpeg, render_scene

# The person appears at the first video frame that is not the plain wall, as the page itself sees it.
WATCH = """async ([name, seconds]) => {
  const video = document.querySelector("video"), overlay = document.getElementById("overlay");
  const probe = new OffscreenCanvas(4, 4).getContext("2d", { willReadFrequently: true });
  const seen = { frames: 0, replies: 0, waits: [], delays: [] };
  let empty = false, appeared = null;
  const onFrame = (now) => {
    seen.frames += 1;
    probe.drawImage(video, 0, 0, 4, 4);
    const wall = probe.getImageData(0, 0, 4, 4).data.every((v, i) => i % 4 === 3 || Math.abs(v - 60) < 12);
    if (empty && !wall) appeared = now;
    empty = wall;
    video.requestVideoFrameCallback(onFrame);
  };
  video.requestVideoFrameCallback(onFrame);
  new MutationObserver(() => {
    if (appeared === null || !overlay.textContent.includes(name)) return;
    seen.waits.push(performance.now() - appeared);
    appeared = null;
  }).observe(overlay, { childList: true, subtree: true });
  const { Overlay } = await import("/static/js/overlay.js");
  const show = Overlay.prototype.show;
  Overlay.prototype.show = function (faces, frame, mirrored) {
    show.call(this, faces, frame, mirrored);
    if (frame) seen.replies += 1, seen.delays.push(performance.now() - frame.takenAt);
  };
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  return seen;
}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    seconds = parser.parse_args().seconds
    enrolment, frames = load_footage()
    with start_site(enrolment, get_default_worker_count()) as (site, server, _), Chromium(site.directory) as chromium:
        page = chromium.open_page(server, camera=[encode_jpeg(render_scene())] * 45 + frames[:41])
        page.goto("/live/")
        expect(page.locator(".face-name")).to_have_text(NAME)
        seen = page.evaluate(WATCH, [NAME, seconds])
    print(f"Camera {seen['frames'] / seconds:.1f} frames/s, overlay {seen['replies'] / seconds:.1f} updates/s")
    print("From frame to overlay: median {:.0f} ms, 95% {:.0f} ms".format(*np.percentile(seen["delays"], [50, 95])))
    waits = seen["waits"]
    print(
        f"Named after appearing: median {np.median(waits):.0f} ms, longest {max(waits):.0f} ms, of {len(waits)} times"
    )


if __name__ == "__main__":
    main()
