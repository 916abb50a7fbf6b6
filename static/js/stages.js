// "How it sees you": the pipeline's stages, drawn from the pictures that come with each reply.

import { formatPercent } from "./overlay.js";
import { decodeImage, drawImage } from "./images.js";
import { setText } from "./text.js";

const IMAGE_KEYS = ["motion", "crossings", "normalised", "reconstruction"];

export class DebugStages {
  #panel = document.getElementById("stages");
  #switch = document.getElementById("stages-switch");
  #slider = document.getElementById("eigenfaces");
  #count = document.getElementById("eigenface-count");
  #cameraPanel = document.getElementById("camera-panel");
  #regions = document.getElementById("regions");
  #socket;
  #drawing = 0;

  constructor(socket) {
    this.#socket = socket;
    this.#switch.addEventListener("change", () => this.request());
    this.#slider.addEventListener("input", () => this.request());
  }

  /** Tells the server what to send. A new socket knows nothing, so each must be told. */
  request() {
    const wanted = this.#switch.checked;
    this.#panel.hidden = !wanted;
    this.#cameraPanel.classList.toggle("explaining", wanted);
    const count = this.#slider.valueAsNumber;
    setText(this.#count, count === 1 ? "1 eigenface" : `${count} eigenfaces`);
    this.#socket.sendOption({ eigenfaces: wanted ? count : null });
  }

  /** frame is null for a photo, which has no motion. */
  async show(stages, frame, mirrored) {
    const drawing = ++this.#drawing;
    const bitmaps = await Promise.all(IMAGE_KEYS.map((name) => stages[name] && decodeImage(stages[name])));
    if (drawing !== this.#drawing) return;
    IMAGE_KEYS.forEach((name, index) => drawImage(document.getElementById(name), bitmaps[index]));
    if (frame) this.#panel.style.setProperty("--shape", frame.width / frame.height);
    this.#panel.classList.toggle("mirrored", mirrored);
    this.#panel.classList.toggle("has-face", Boolean(stages.normalised));
    // Null means that the server looked and found none. After clear(), nothing has been looked at.
    this.#panel.classList.toggle("no-face", stages.normalised === null);
    this.#regions.replaceChildren(...(stages.regions ?? []).map((box) => region(box, frame)));
  }

  clear() {
    return this.show({}, null, false);
  }
}

function region([x, y, width, height], frame) {
  const element = document.createElement("div");
  Object.assign(element.style, {
    left: formatPercent(x / frame.width),
    top: formatPercent(y / frame.height),
    width: formatPercent(width / frame.width),
    height: formatPercent(height / frame.height),
  });
  return element;
}
