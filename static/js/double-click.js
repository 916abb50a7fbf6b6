// Ignores the second click of a double click on a button. The server runs a repeated submission only once, but that
// click could also reverse a toggle, or hit another button on the page that the first click loaded.

addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
