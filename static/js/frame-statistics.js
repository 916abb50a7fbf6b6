// Frame rate and delay, from the camera to the overlay, averaged so that they can be read.

import { setText } from "./text.js";

const WINDOW_MS = 1000;

export class FrameStatistics {
  #rate = document.getElementById("frame-rate");
  #delay = document.getElementById("delay");
  #since = null;
  #delays = [];

  recordFrame(frame) {
    const now = performance.now();
    if (this.#since === null) {
      this.#since = now;
      return;
    }
    this.#delays.push(now - frame.capturedAt);
    if (now - this.#since < WINDOW_MS) return;
    const delays = this.#delays.sort((a, b) => a - b);
    setText(this.#rate, String(Math.round((1000 * delays.length) / (now - this.#since))));
    setText(this.#delay, String(Math.round(delays[delays.length >> 1])));
    this.#since = now;
    this.#delays = [];
  }

  clear() {
    this.#since = null;
    this.#delays = [];
    setText(this.#rate, "–");
    setText(this.#delay, "–");
  }
}
