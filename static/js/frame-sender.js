// Sends a video's frames down a socket as fast as the server answers them, and no faster.

// Two hide the network's delay. More would only wait in a queue and arrive stale.
const MAX_IN_FLIGHT = 2;

export class FrameSender {
  #video;
  #socket;
  #encoder = new Worker(new URL("encoder.js", import.meta.url));
  /** Set when the encoder's script cannot be loaded or run. */
  hasFailed = false;
  #encodingSince = null;
  #hasNewFrame = false;
  #callback;

  constructor(video, socket, onFailure) {
    this.#video = video;
    this.#socket = socket;
    this.#encoder.onmessage = ({ data: { jpeg, width, height } }) => {
      socket.sendFrame(jpeg, { width, height, capturedAt: this.#encodingSince });
      this.#encodingSince = null;
      this.#offerFrame();
    };
    this.#encoder.onerror = () => {
      this.hasFailed = true;
      onFailure();
    };
  }

  start() {
    this.stop();
    this.#callback = this.#video.requestVideoFrameCallback(() => {
      this.start();
      this.#hasNewFrame = true;
      this.#offerFrame();
    });
  }

  stop() {
    this.#hasNewFrame = false;
    if (this.#callback) this.#video.cancelVideoFrameCallback(this.#callback);
  }

  async #offerFrame() {
    const busy = this.#encodingSince !== null || this.#socket.framesInFlight >= MAX_IN_FLIGHT;
    if (busy || !this.#hasNewFrame || !this.#socket.isOpen) return;
    this.#hasNewFrame = false;
    this.#encodingSince = performance.now();
    try {
      const bitmap = await createImageBitmap(this.#video);
      this.#encoder.postMessage(bitmap, [bitmap]);
    } catch {
      // The camera closed between the callback and the copy.
      this.#encodingSince = null;
    }
  }
}
