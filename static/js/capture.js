// The guided capture. The server judges the frames and chooses the step; this page shows them.

import { siteStatus } from "./site-status.js";
import { STATUS_DESCRIPTIONS } from "./stream-monitor.js";
import { DebouncedText, setText } from "./text.js";
import { CameraPanel } from "./camera-panel.js";

// A hint must last this long to be shown, so that one blurred frame does not make the text jump.
const HINT_DEBOUNCE_MS = 450;
// The button turns into Cancel at once, so a double tap or a repeated key would cancel the capture.
const CANCEL_DELAY_MS = 600;
const PROMPTS = {
  front: "Look straight at the camera",
  left: "Turn your head a little to your left",
  right: "Now a little to your right",
};
const STEPS = Object.keys(PROMPTS);

const byId = (id) => document.getElementById(id);
const page = byId("capture");
const root = byId("camera-panel");
const ring = byId("ring");
const action = byId("capture-action");
const hint = new DebouncedText(byId("hint"), HINT_DEBOUNCE_MS);
const cameraPanel = new CameraPanel(root, {
  onState: () => getReady(),
  onStreamStatus,
  onReply,
  onDisconnect: () => getReady(siteStatus.isWarmingUp ? "" : "The connection dropped. Please start again."),
});
let startedAt = 0;

function canStart() {
  return cameraPanel.state === "on" && !siteStatus.isWarmingUp;
}

function getIdlePrompt() {
  if (cameraPanel.state !== "on") return "Waiting for the camera";
  return siteStatus.isWarmingUp ? "Waiting for the site to start" : "Fit your face in the outline";
}

function onStreamStatus(status) {
  if (status === "up" || status === "connecting") return;
  root.classList.remove("good");
  hint.set(STATUS_DESCRIPTIONS[status]);
}

function getReady(trouble = "") {
  cameraPanel.stopSending();
  showStep("ready", 0);
  setText(byId("capture-trouble"), trouble);
  hint.set("");
}

function start() {
  startedAt = performance.now();
  setText(byId("capture-trouble"), "");
  showStep("front", 0);
  cameraPanel.startSending();
}

function onReply(reply) {
  if (reply.saved) return finish(reply.saved);
  if (reply.refused) return getReady(reply.refused);
  if (reply.error) return hint.setDebounced(reply.error);
  showStep(reply.step, reply.progress);
  root.classList.toggle("good", reply.hint === null);
  hint.setDebounced(reply.hint ?? "");
}

function showStep(step, progress) {
  ring.style.setProperty("--progress", progress);
  // In steps of ten, or a screen reader would talk over the prompts.
  ring.setAttribute("aria-valuenow", 10 * Math.floor(10 * progress));
  const capturing = step in PROMPTS;
  // Not "disabled": a button that is disabled drops the keyboard's focus.
  action.setAttribute("aria-disabled", !capturing && !canStart());
  byId("warm-up-notice").hidden = !siteStatus.isWarmingUp;
  setText(byId("prompt"), PROMPTS[step] ?? getIdlePrompt());
  if (page.dataset.step === step) return;

  page.dataset.step = step;
  root.classList.remove("good");
  setText(action, !capturing ? "Start capture" : step === "front" ? "Cancel" : "Skip this turn");
  action.classList.toggle("primary", !capturing);
  byId("steps").querySelectorAll("li").forEach((item, index) => {
    item.classList.toggle("passed", index < STEPS.indexOf(step));
    item.ariaCurrent = STEPS[index] === step ? "step" : null;
  });
}

function finish({ photos, awaiting_review: awaitingReview, also_matches: alsoMatches }) {
  cameraPanel.close();
  page.hidden = true;
  setText(byId("saved-count"), photos.length === 1 ? "1 photo" : `${photos.length} photos`);
  for (const [index, src] of photos.entries()) {
    const image = Object.assign(new Image(), { src, alt: `Photo ${index + 1}` });
    byId("saved-photos").appendChild(document.createElement("li")).append(image);
  }
  byId("awaiting-review").hidden = !awaitingReview;
  setText(byId("duplicate-names"), alsoMatches.join(" and "));
  byId("duplicates").hidden = alsoMatches.length === 0;
  byId("finished").hidden = false;
  byId("finished").querySelector("h2").focus();
}

action.addEventListener("click", () => {
  const step = page.dataset.step;
  if (step === "ready") {
    if (canStart()) start();
  } else if (step !== "front") {
    cameraPanel.socket.sendOption({ skip: step });
  } else if (performance.now() - startedAt > CANCEL_DELAY_MS) {
    getReady();
  }
});
siteStatus.addEventListener("update", () => page.dataset.step === "ready" && showStep("ready", 0));

cameraPanel.open();
root.toggleAttribute("data-initialised", true);
