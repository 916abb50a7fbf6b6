// The camera panel that the live page and the guided capture share: video, status overlay, camera menu.

import { Camera, CAMERA_ERRORS } from "./camera.js";
import { ReconnectingSocket } from "./reconnecting-socket.js";
import { FrameSender } from "./frame-sender.js";
import { siteStatus } from "./site-status.js";
import { StreamMonitor } from "./stream-monitor.js";

export class CameraPanel {
  #root;
  #camera;
  #sender;
  #monitor;
  #handlers;
  #closeCount = 0;
  #menu = document.getElementById("camera-menu");

  /**
   * The root's data-state is one of off, opening, on and problem; data-stream is the StreamMonitor's
   * status while frames are being sent. handlers: onState(state), onStreamStatus(status), onOpen(),
   * onReply(reply, frame), onDisconnect().
   */
  constructor(root, handlers) {
    const video = root.querySelector("video");
    this.#root = root;
    this.#handlers = handlers;
    this.#camera = new Camera(video, (problem) => this.showError(problem));
    this.socket = new ReconnectingSocket(root.dataset.socket, {
      onOpen: () => {
        this.#monitor.recordEvent();
        handlers.onOpen?.();
      },
      onReply: (reply, frame) => {
        this.#monitor.recordEvent("up");
        handlers.onReply(reply, frame);
      },
      onDisconnect: () => {
        this.#monitor.recordEvent("dropped");
        handlers.onDisconnect?.();
      },
      onRejected: (problem) => this.showError(problem),
    });
    const onEncoderFailure = () => this.state === "on" && this.showError(CAMERA_ERRORS.unsupported);
    this.#sender = new FrameSender(video, this.socket, onEncoderFailure);
    this.#monitor = new StreamMonitor(video, this.socket, (status) => this.#showStreamStatus(status));
    // While replies arrive, they carry the site's state.
    siteStatus.startPolling(() => root.dataset.stream !== "up");

    // Also fires when a phone is turned on its side.
    video.addEventListener("resize", () => this.setAspectRatio(video.videoWidth, video.videoHeight));
    this.#menu.addEventListener("change", () => this.open(this.#menu.value));
    navigator.mediaDevices?.addEventListener("devicechange", () => this.#listCameras());
    for (const button of root.querySelectorAll("[data-opens-camera]")) {
      button.addEventListener("click", () => this.open());
    }
    root.querySelector("#resume-video").addEventListener("click", () => video.play());
    addEventListener("pagehide", () => this.close());
  }

  get state() {
    return this.#root.dataset.state;
  }

  get isMirrored() {
    return this.#root.classList.contains("mirrored");
  }

  async open(cameraId) {
    this.close("opening");
    const closeCount = this.#closeCount;
    const [isOpen] = await Promise.all([this.#camera.open(cameraId), siteStatus.refresh()]);
    if (!isOpen || closeCount !== this.#closeCount) return;
    if (this.#sender.hasFailed) return this.showError(CAMERA_ERRORS.unsupported);
    this.#root.classList.toggle("mirrored", this.#camera.isMirrored);
    this.#setState("on");
    await this.#listCameras();
  }

  /** Lets go of the camera, so that its light goes out. A page may name a state of its own. */
  close(state = "off") {
    this.#closeCount += 1;
    this.stopSending();
    this.#camera.close();
    this.#root.classList.remove("mirrored");
    this.#setState(state);
  }

  startSending() {
    this.#monitor.start();
    this.socket.open();
    this.#sender.start();
  }

  stopSending() {
    this.#sender.stop();
    this.socket.close();
    this.#monitor.stop();
  }

  setAspectRatio(width, height) {
    if (width && height) this.#root.style.setProperty("--shape", width / height);
  }

  showError({ title, advice, retry = "Try again", signIn = false }) {
    this.close("problem");
    this.#root.querySelector("#problem-title").textContent = title;
    this.#root.querySelector("#problem-advice").textContent = advice;
    this.#root.querySelector("#problem-sign-in").hidden = !signIn;
    this.#root.querySelector("#problem-retry").textContent = retry;
    this.#root.querySelector("#problem-retry").hidden = signIn || !retry;
    this.#listCameras();
  }

  #setState(state) {
    const hadFocus = this.#root.contains(document.activeElement);
    this.#root.dataset.state = state;
    // The button that was pressed has just been hidden: keep the keyboard's place on the page.
    if (hadFocus) this.#root.focus({ preventScroll: true });
    this.#handlers.onState(state);
  }

  #showStreamStatus(status) {
    if (status) this.#root.dataset.stream = status;
    else delete this.#root.dataset.stream;
    for (const element of this.#root.querySelectorAll("[data-when-stream]")) {
      element.hidden = element.dataset.whenStream !== status;
    }
    if (status) this.#handlers.onStreamStatus(status);
  }

  async #listCameras() {
    const choices = await this.#camera.listDevices();
    const options = choices.map(({ label, id, isSelected }) => new Option(label, id, false, isSelected));
    // The selected camera is unplugged or did not open. Another one is opened only if the viewer chooses it.
    if (!choices.some((choice) => choice.isSelected)) {
      options.unshift(Object.assign(new Option("Choose a camera", "", false, true), { disabled: true }));
    }
    this.#menu.replaceChildren(...options);
    this.#menu.closest("label").hidden = options.length < 2;
  }
}
