// Says who is in view, in a sentence: the overlay's counterpart for screen readers.

const list = new Intl.ListFormat("en", { type: "conjunction" });

export function describeFaces(faces) {
  const names = faces.filter((face) => face.name !== null).map((face) => face.name);
  const unknown = faces.length - names.length;
  // Unicode isolates keep a right-to-left name from reordering the sentence around it.
  const parts = names.sort().map((name) => `\u2068${name}\u2069`);
  if (unknown) parts.push(unknown === 1 ? "one unknown face" : `${unknown} unknown faces`);
  const hints = new Set(faces.map((face) => face.hint).filter(Boolean));
  return list.format(parts) + (hints.size ? ` (${[...hints].join("; ").toLowerCase()})` : "");
}
