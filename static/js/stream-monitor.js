// Tells whether frames are being answered and, if they are not, which side has stalled.

import { siteStatus } from "./site-status.js";

const CHECK_INTERVAL_MS = 200;
// Longer than the gap between replies on an overloaded server, and between frames in dim light.
const STALL_TIMEOUT_MS = 1000;

/** The sentence for each status but "up". */
export const STATUS_DESCRIPTIONS = {
  connecting: "Starting…",
  dropped: "The connection dropped. Reconnecting…",
  warming: "The site is starting up. The first time, that can take a minute or two.",
  paused: "The video is paused.",
  "camera-stalled": "The camera has stopped sending pictures.",
  "server-stalled": "Waiting for the server…",
};

export class StreamMonitor {
  #video;
  #socket;
  #onChange;
  #status = null;
  #lastActivityAt = 0;
  #timer;

  /** onChange gets "up", a key of STATUS_DESCRIPTIONS, or null once stopped. */
  constructor(video, socket, onChange) {
    this.#video = video;
    this.#socket = socket;
    this.#onChange = onChange;
  }

  start() {
    this.recordEvent("connecting");
    this.#timer = setInterval(() => this.#setStatus(this.#diagnose()), CHECK_INTERVAL_MS);
  }

  stop() {
    clearInterval(this.#timer);
    this.#setStatus(null);
  }

  /** Restarts the stall timeout. */
  recordEvent(status = this.#status) {
    this.#lastActivityAt = performance.now();
    this.#setStatus(status !== "up" && siteStatus.isWarmingUp ? "warming" : status);
  }

  #diagnose() {
    if (performance.now() - this.#lastActivityAt < STALL_TIMEOUT_MS) return this.#status;
    if (siteStatus.isWarmingUp) return "warming";
    if (!this.#socket.isOpen) return this.#status === "connecting" ? "connecting" : "dropped";
    if (this.#video.paused) return "paused";
    // Half, because the frame was sent after the last reply, and a frame sent just now is not late.
    const oldestFrame = this.#socket.oldestFrameInFlight;
    const isServerLate = oldestFrame && performance.now() - oldestFrame.capturedAt > STALL_TIMEOUT_MS / 2;
    return isServerLate ? "server-stalled" : "camera-stalled";
  }

  #setStatus(status) {
    if (status === this.#status) return;
    this.#status = status;
    this.#onChange(status);
  }
}
