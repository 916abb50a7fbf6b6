// The live page.

import { FrameStatistics } from "./frame-statistics.js";
import { Overlay } from "./overlay.js";
import { PhotoRequestError, identifyPhoto, watchForPhotos } from "./photo.js";
import { decodeImage, drawImage } from "./images.js";
import { describeFaces } from "./announcements.js";
import { siteStatus } from "./site-status.js";
import { DebugStages } from "./stages.js";
import { STATUS_DESCRIPTIONS } from "./stream-monitor.js";
import { DebouncedText, setText } from "./text.js";
import { CameraPanel } from "./camera-panel.js";

// A name must not outlast the replies behind it: the person may have left, or been erased.
const STALE_MS = 700;
const ANNOUNCEMENT_DEBOUNCE_MS = 400;

const byId = (id) => document.getElementById(id);
const root = byId("camera-panel");
const toggle = byId("camera-toggle");
const photoForm = byId("photo-form");
const overlay = new Overlay(byId("overlay"), root.querySelector(".stream-status"));
const statistics = new FrameStatistics();
const announcement = new DebouncedText(byId("announcement"), ANNOUNCEMENT_DEBOUNCE_MS);
const cameraPanel = new CameraPanel(root, {
  onState,
  onStreamStatus,
  onOpen: () => stages.request(),
  onReply,
});
const stages = new DebugStages(cameraPanel.socket);
let staleTimer;
let shownPhoto = null;
let photoRequest = new AbortController();

function onState(state) {
  shownPhoto = null;
  photoRequest.abort();
  clearResults();
  announcement.set(isRunning() ? "Starting…" : "The camera is off.");
  setText(toggle, isRunning() ? "Stop camera" : "Start camera");
  if (state === "on") cameraPanel.startSending();
}

function onStreamStatus(status) {
  if (status === "up") return;
  clearResults();
  announcement.set(STATUS_DESCRIPTIONS[status]);
}

function isRunning() {
  return cameraPanel.state === "on" || cameraPanel.state === "opening";
}

function onReply(reply, frame) {
  if (reply.error) return announcement.setDebounced(reply.error);
  overlay.show(reply.faces, frame, cameraPanel.isMirrored);
  statistics.recordFrame(frame);
  announcement.setDebounced(reply.faces.length ? `In view: ${describeFaces(reply.faces)}.` : "Nobody in view.");
  if (reply.stages) stages.show(reply.stages, frame, cameraPanel.isMirrored);
  showLearning(Boolean(reply.learning));
  clearTimeout(staleTimer);
  staleTimer = setTimeout(clearResults, STALE_MS);
}

function clearResults() {
  clearTimeout(staleTimer);
  overlay.clear();
  statistics.clear();
  stages.clear();
}

/** An admin may switch learning on or off while this page is open. */
function showLearning(learning) {
  if (byId("learning-notice").hidden !== learning) return;
  byId("learning-notice").hidden = !learning;
  byId("storage-notice").hidden = learning;
  // The visitor started the camera under the earlier notice. No frame has been sent, so they can still decline.
  if (learning && cameraPanel.state === "opening") cameraPanel.close();
}

async function tryPhoto(file) {
  cameraPanel.close("reading");
  announcement.set("Looking at your photo…");
  const result = await requestPhoto(file);
  if (!result) return;
  cameraPanel.close("photo");
  shownPhoto = file;
  cameraPanel.setAspectRatio(result.width, result.height);
  drawImage(byId("photo"), result.preview);
  overlay.show(result.faces, result, false);
  stages.show(result.stages, null, false);
  const found = describeFaces(result.faces);
  const limitNote = result.face_limit ? ` The search stopped at its limit of ${result.face_limit} faces.` : "";
  announcement.set(found ? `In this photo: ${found}.${limitNote}` : "No face was found in this photo.");
}

/** The server keeps no photo, so another number of eigenfaces needs another request. */
async function refreshPhotoStages() {
  const result = shownPhoto && (await requestPhoto(shownPhoto));
  if (result) stages.show(result.stages, null, false);
}

/** Resolves to null if the request failed, which it displays, or if a later action superseded it. */
async function requestPhoto(file) {
  photoRequest.abort();
  photoRequest = new AbortController();
  const { signal } = photoRequest;
  try {
    const result = await identifyPhoto(photoForm, file, byId("eigenfaces").value, signal);
    const preview = await decodeImage(result.preview);
    return signal.aborted ? null : { ...result, preview };
  } catch (error) {
    if (!(error instanceof PhotoRequestError)) throw error;
    const problem = { title: "That photo could not be used", advice: error.message, retry: "Use the camera" };
    if (!signal.aborted) cameraPanel.showError(problem);
    return null;
  }
}

siteStatus.addEventListener("update", () => showLearning(siteStatus.isLearning));
byId("eigenfaces").addEventListener("change", refreshPhotoStages);
toggle.addEventListener("click", () => (isRunning() ? cameraPanel.close() : cameraPanel.open()));
for (const button of document.querySelectorAll("[data-chooses-photo]")) {
  button.addEventListener("click", () => photoForm.elements.photo.click());
}
watchForPhotos(photoForm.elements.photo, root, tryPhoto);

const fullScreen = byId("full-screen");
fullScreen.hidden = !document.fullscreenEnabled;
fullScreen.addEventListener("click", () => root.requestFullscreen());

// Browsers restore the switch and the slider on reload.
stages.request();
// Where strangers' faces are kept, the visitor reads that first and starts the camera themselves.
if (byId("learning-notice").hidden) cameraPanel.open();
root.toggleAttribute("data-initialised", true);
