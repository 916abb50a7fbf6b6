// Boxes and names over the picture. They are elements, not canvas, so text is sharp and is never mirrored.

import { findLabelPosition, getLabelRange } from "./label-layout.js";
import { setText } from "./text.js";

export class Overlay {
  #root;
  #badge;
  #template = document.getElementById("face-template").content.firstElementChild;
  #markers = new Map(); // by track: {element, label, extent, side}

  /** Labels keep clear of the badge element. */
  constructor(root, badge) {
    this.#root = root;
    this.#badge = badge;
    new ResizeObserver(() => this.#layOutLabels()).observe(root);
  }

  /** picture is {width, height} in the pixels that the faces are measured in. */
  show(faces, picture, mirrored) {
    const markers = new Map();
    // Named faces come first, so that their labels get the free positions in a crowd.
    for (const face of [...faces].sort((a, b) => (a.name === null) - (b.name === null))) {
      const marker = this.#markers.get(face.track) ?? this.#createMarker();
      marker.extent = getExtent(face, picture, mirrored);
      positionBox(marker, face, mirrored);
      setLabelText(marker.element, face);
      markers.set(face.track, marker);
    }
    for (const [track, { element }] of this.#markers) if (!markers.has(track)) element.remove();
    this.#markers = markers;
    this.#layOutLabels();
  }

  clear() {
    this.show([]);
  }

  #createMarker() {
    const element = this.#root.appendChild(this.#template.cloneNode(true));
    return { element, label: element.querySelector(".face-label") };
  }

  /** Reads and writes alternate by phase and not by label, so the cost in reflows does not grow with the faces. */
  #layOutLabels() {
    const markers = [...this.#markers.values()];
    if (!markers.length) return;
    const bounds = this.#root.getBoundingClientRect();
    const occupied = [this.#badge.getBoundingClientRect()];
    const boxes = markers.map(({ extent }) => scaleExtent(extent, bounds));
    const otherBoxes = boxes.map((box) => boxes.filter((other) => other !== box));
    const ranges = boxes.map((box, index) => getLabelRange(box, otherBoxes[index], bounds));
    markers.forEach(({ label }, index) => {
      label.style.maxWidth = `${ranges[index].right - ranges[index].left}px`;
      label.classList.toggle("compact", ranges[index].isCrowded);
    });
    const sizes = markers.map(({ label }) => label.getBoundingClientRect());
    markers.forEach((marker, index) => {
      const [box, { width, height }] = [boxes[index], sizes[index]];
      const request = { box, range: ranges[index], width, height, previousSide: marker.side };
      const isOmitted = request.range.isCrowded && !marker.element.classList.contains("known");
      const position = isOmitted ? null : findLabelPosition(request, otherBoxes[index], occupied, bounds);
      marker.side = position?.side;
      // A missing label is better than one on the wrong face, and "Who is here" still lists the name.
      marker.label.style.visibility = position ? "" : "hidden";
      if (!position) return;
      occupied.push(position.rectangle);
      marker.label.style.translate = `${position.rectangle.left - box.left}px ${position.rectangle.top - box.top}px`;
    });
  }
}

export function formatPercent(fraction) {
  return `${(100 * fraction).toFixed(2)}%`;
}

/** Never rounds up to 100%, which no match deserves. */
export function formatConfidence(face) {
  return `${Math.min(99, Math.round(100 * face.certainty))}%`;
}

/** The face's box as displayed, in fractions of the picture. */
function getExtent({ box: [x, y, width, height] }, picture, mirrored) {
  return {
    left: (mirrored ? picture.width - x - width : x) / picture.width,
    top: y / picture.height,
    width: width / picture.width,
    height: height / picture.height,
  };
}

function scaleExtent(extent, bounds) {
  const [left, top] = [bounds.left + extent.left * bounds.width, bounds.top + extent.top * bounds.height];
  return { left, top, right: left + extent.width * bounds.width, bottom: top + extent.height * bounds.height };
}

function positionBox({ element, extent }, face, mirrored) {
  for (const [property, fraction] of Object.entries(extent)) element.style[property] = formatPercent(fraction);
  const [x, y, width, height] = face.box;
  element.querySelectorAll(".landmark").forEach((dot, index) => {
    const across = (face.landmarks[index][0] - x) / width;
    dot.style.left = formatPercent(mirrored ? 1 - across : across);
    dot.style.top = formatPercent((face.landmarks[index][1] - y) / height);
  });
}

function setLabelText(element, face) {
  const known = face.name !== null;
  element.classList.toggle("known", known);
  setText(element.querySelector(".face-name"), known ? face.name : (face.hint ?? "Unknown"));
  setText(element.querySelector(".face-certainty"), known ? formatConfidence(face) : "");
}
