// Sends one photo to be identified, in place of the camera.

import { siteStatus } from "./site-status.js";

// The timeout is the server's allowance plus the upload's time on a slow mobile connection (0.8 Mbit/s).
const RESPONSE_TIMEOUT_MS = 20_000;
const MIN_UPLOAD_BYTES_PER_MS = 100;

export class PhotoRequestError extends Error {}

/** Resolves to {width, height, preview, faces, stages}, or throws a PhotoRequestError worded for the viewer. */
export async function identifyPhoto(form, file, eigenfaceCount, signal) {
  const maxBytes = Number(form.dataset.maxBytes);
  if (file.size > maxBytes) throw new PhotoRequestError(`The photo is larger than ${maxBytes / 2 ** 20} MB.`);
  const body = new FormData(form);
  body.delete("submission_id"); // nothing is stored, so a repeat needs no detection
  body.set("photo", file);
  body.set("eigenfaces", eigenfaceCount);
  await siteStatus.waitUntilWarm();
  const timeoutMs = RESPONSE_TIMEOUT_MS + Math.ceil(file.size / MIN_UPLOAD_BYTES_PER_MS);
  const timeout = AbortSignal.timeout(timeoutMs);
  const options = { method: "POST", body, redirect: "manual", signal: AbortSignal.any([signal, timeout]) };
  const response = await fetch(form.action, options).catch(() => null);
  const result = await response?.json().catch(() => null);
  if (response?.ok && result) return result;
  if (timeout.aborted) throw new PhotoRequestError("The site did not answer in time. Try again in a moment.");
  if (!response) throw new PhotoRequestError("The site could not be reached. Check your connection and try again.");
  throw new PhotoRequestError(result?.error ?? "The site did not accept it. Reload the page and try again.");
}

/** Calls onPhoto(file) for a photo that is chosen, dropped on the target or pasted. */
export function watchForPhotos(input, dropTarget, onPhoto) {
  input.addEventListener("change", () => {
    const [file] = input.files;
    // Otherwise choosing the same file again would not count as a change.
    input.value = "";
    if (file) onPhoto(file);
  });
  const take = (event, files) => {
    if (!files.length) return;
    event.preventDefault();
    onPhoto(files[0]);
  };
  dropTarget.addEventListener("dragover", (event) => event.preventDefault());
  dropTarget.addEventListener("drop", (event) => take(event, event.dataTransfer.files));
  document.addEventListener("paste", (event) => take(event, event.clipboardData.files));
}
