// Positions each face's label so that it covers no other label, face or obstacle, and is plainly its own face's.
// Rectangles are {left, top, right, bottom} in CSS pixels.

const GAP_PX = 4;
// About five letters. A label may be this wide even where its neighbours leave it less.
const MIN_WIDTH_PX = 52;
// Too narrow for the word "Unknown": only names are shown, each on one line.
const CROWDED_WIDTH_PX = 72;
// A label must be this much further from a face above or below it than from its own.
const FACE_CLEARANCE_PX = 10;
// Two lines of text: faces that are further apart vertically do not compete for width.
const MAX_HEIGHT_PX = 48;

/** The horizontal range for the label of box: halfway to each neighbour, and within bounds. */
export function getLabelRange(box, otherBoxes, bounds) {
  let [left, right] = [bounds.left + GAP_PX, bounds.right - GAP_PX];
  const centre = getCentreX(box);
  for (const other of otherBoxes) {
    if (other.top > box.bottom + MAX_HEIGHT_PX || other.bottom < box.top - MAX_HEIGHT_PX) continue;
    if (other.left > centre) right = Math.min(right, (box.right + other.left - GAP_PX) / 2);
    if (other.right < centre) left = Math.max(left, (box.left + other.right + GAP_PX) / 2);
  }
  if (right - left >= MIN_WIDTH_PX) return { left, right, isCrowded: right - left < CROWDED_WIDTH_PX };
  left = clamp(centre - MIN_WIDTH_PX / 2, bounds.left, bounds.right - MIN_WIDTH_PX);
  return { left, right: left + MIN_WIDTH_PX, isCrowded: true };
}

/** The first free position around or inside box, as {side, rectangle}, or null if there is none. */
export function findLabelPosition({ box, range, width, height, previousSide }, otherBoxes, occupied, bounds) {
  const obstacles = [...occupied, ...otherBoxes.map(addClearance)];
  const left = clamp(getCentreX(box) - width / 2, range.left, range.right - width);
  const tops = {
    above: box.top - GAP_PX - height,
    below: box.bottom + GAP_PX,
    insideBottom: Math.min(box.bottom, bounds.bottom) - GAP_PX - height,
    insideTop: Math.max(box.top, bounds.top) + GAP_PX,
  };
  // A label that has moved below its box stays there, so that it does not flip as the face sways.
  const sides = previousSide === "below" ? ["below", ...Object.keys(tops)] : Object.keys(tops);
  for (const side of sides) {
    const rectangle = { left, top: tops[side], right: left + width, bottom: tops[side] + height };
    const isInBounds = rectangle.top >= bounds.top && rectangle.bottom <= bounds.bottom;
    if (isInBounds && !obstacles.some((obstacle) => isNear(rectangle, obstacle))) return { side, rectangle };
  }
  return null;
}

function addClearance(box) {
  return { ...box, top: box.top - FACE_CLEARANCE_PX, bottom: box.bottom + FACE_CLEARANCE_PX };
}

/** Half the gap, so that the labels of adjacent ranges still fit. */
function isNear(first, second) {
  const margin = GAP_PX / 2;
  const isNearInX = first.left < second.right + margin && second.left < first.right + margin;
  return isNearInX && first.top < second.bottom + margin && second.top < first.bottom + margin;
}

function getCentreX(box) {
  return (box.left + box.right) / 2;
}

function clamp(value, min, max) {
  return Math.max(min, Math.min(value, max));
}
