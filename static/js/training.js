// Follows the current job, and reloads the page when one has ended.
const BUSY_MS = 400;
const IDLE_MS = 3000;
const REQUEST_TIMEOUT_MS = 10_000;
const status = document.getElementById("status");

function show(fresh) {
  const shown = status.querySelector(".job");
  if (fresh.dataset.last !== shown.dataset.last) {
    location.reload();
  } else if (fresh.dataset.job !== shown.dataset.job) {
    shown.replaceWith(fresh);
  } else if (fresh.dataset.job) {
    // In place, so that the Cancel button keeps its focus and screen readers hear only new words.
    shown.querySelector("progress").value = fresh.querySelector("progress").value;
    const [before, after] = [shown, fresh].map((job) => job.querySelector("[data-live]"));
    if (before.textContent !== after.textContent) before.replaceChildren(...after.childNodes);
  }
}

async function poll() {
  let isCurrent = false;
  try {
    const reply = await fetch(status.dataset.url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    if (reply.redirected) return location.reload(); // signed out
    if (reply.ok) show(new DOMParser().parseFromString(await reply.text(), "text/html").querySelector(".job"));
    isCurrent = reply.ok;
  } catch {
    // The server is restarting: the next poll will tell.
  }
  document.getElementById("unreachable-notice").hidden = isCurrent;
  setTimeout(poll, status.querySelector("progress") && !document.hidden ? BUSY_MS : IDLE_MS);
}

setTimeout(poll, BUSY_MS);
