// Writes text only when it changes, since every write makes a screen reader speak or a page reflow.

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Text that shows a new value only once it has held for a moment, so it can be read and heard. */
export class DebouncedText {
  #element;
  #debounceMs;
  #wanted = null;
  #timer;

  constructor(element, debounceMs) {
    this.#element = element;
    this.#debounceMs = debounceMs;
  }

  setDebounced(text) {
    if (text === this.#wanted) return;
    this.#wanted = text;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => setText(this.#element, text), this.#debounceMs);
  }

  set(text) {
    this.#wanted = text;
    clearTimeout(this.#timer);
    setText(this.#element, text);
  }
}
