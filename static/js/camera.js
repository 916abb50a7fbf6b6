// Opens the viewer's camera, and puts each way that can fail into words.

const CHOICE_KEY = "facesite.camera";

export const CAMERA_ERRORS = {
  unsupported: {
    title: "This browser cannot run the camera",
    advice: "Update it, or open this page in a current version of Chrome, Edge, Firefox or Safari.",
    retry: null,
  },
  insecure: {
    title: "The camera needs a secure address",
    advice:
      "Browsers share a camera only over https or on localhost, and this page came over plain http. " +
      "Ask whoever runs the site for its https address.",
    retry: null,
  },
  denied: {
    title: "Camera permission was denied",
    advice: "Allow the camera for this site, from the icon beside the address, then try again.",
  },
  missing: {
    title: "No camera was found",
    advice: "Plug one in or switch it on, then try again.",
  },
  busy: {
    title: "The camera is busy",
    advice: "Another app or tab may be using it. Close that, then try again.",
  },
  lost: {
    title: "The camera stopped",
    advice: "It was unplugged, or its permission was taken back.",
  },
};

const ERROR_KEYS_BY_NAME = {
  NotAllowedError: "denied",
  SecurityError: "denied",
  NotFoundError: "missing",
  OverconstrainedError: "missing",
};

export class Camera {
  #video;
  #onError;
  #attempt = 0;
  #selectedId = null;
  #isChosenByUser = false;

  /** onError gets {title, advice, retry} when the camera will not open, or stops by itself. */
  constructor(video, onError) {
    this.#video = video;
    this.#onError = onError;
  }

  get #settings() {
    return this.#video.srcObject?.getVideoTracks()[0].getSettings() ?? {};
  }

  /** People expect a mirror, except from the camera on the back of a phone. */
  get isMirrored() {
    return this.#settings.facingMode !== "environment";
  }

  /** Resolves to whether the video is now playing. Without chosenId, it reopens the camera last chosen or used. */
  async open(chosenId) {
    this.close();
    if (chosenId) [this.#selectedId, this.#isChosenByUser] = [chosenId, true];
    const attempt = this.#attempt;
    if (!window.isSecureContext || !isStreamingSupported()) {
      this.#onError(window.isSecureContext ? CAMERA_ERRORS.unsupported : CAMERA_ERRORS.insecure);
      return false;
    }
    try {
      const stream = await (this.#selectedId ? request(this.#selectedId) : requestUsual());
      if (attempt !== this.#attempt) {
        release(stream);
        return false;
      }
      stream.getVideoTracks()[0].onended = () => this.#fail("lost");
      this.#video.srcObject = stream;
      await this.#video.play();
    } catch (error) {
      if (attempt === this.#attempt) this.#fail(ERROR_KEYS_BY_NAME[error.name] ?? "busy");
      return false;
    }
    if (this.#isChosenByUser) storage()?.setItem(CHOICE_KEY, this.#selectedId);
    this.#selectedId = this.#settings.deviceId;
    return true;
  }

  close() {
    this.#attempt += 1;
    if (this.#video.srcObject) release(this.#video.srcObject);
    this.#video.srcObject = null;
  }

  /** The cameras to choose from. Browsers name them only once one has been open. */
  async listDevices() {
    const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
    return devices
      .filter((device) => device.kind === "videoinput" && device.deviceId)
      .map((device, index) => ({
        id: device.deviceId,
        label: device.label || `Camera ${index + 1}`,
        isSelected: device.deviceId === this.#selectedId,
      }));
  }

  #fail(problem) {
    this.close();
    this.#onError(CAMERA_ERRORS[problem]);
  }
}

/** Whether the browser has all that this file, frame-sender.js and encoder.js need. */
function isStreamingSupported() {
  const { OffscreenCanvas, createImageBitmap, WebSocket } = window;
  const { requestVideoFrameCallback } = HTMLVideoElement.prototype;
  const getUserMedia = navigator.mediaDevices?.getUserMedia;
  return [getUserMedia, requestVideoFrameCallback, createImageBitmap, OffscreenCanvas, WebSocket].every(Boolean);
}

function request(id) {
  // Exact, because browsers treat a mere preference as less important than the picture's size.
  const which = id ? { deviceId: { exact: id } } : { facingMode: "user" };
  return navigator.mediaDevices.getUserMedia({ video: { ...which, width: 1280, height: 720, frameRate: 30 } });
}

/** The camera that was chosen last time, unless it is unplugged or busy. */
function requestUsual() {
  const remembered = storage()?.getItem(CHOICE_KEY);
  return request(remembered).catch((error) => {
    if (!remembered || ERROR_KEYS_BY_NAME[error.name] === "denied") throw error;
    return request(null);
  });
}

/** Null when the viewer blocks site data, which must not cost them the camera. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

function release(stream) {
  for (const track of stream.getTracks()) track.stop();
}
