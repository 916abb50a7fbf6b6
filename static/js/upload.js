// Says what is wrong with a choice of photos before they are sent, and that they are on their way.
const form = document.getElementById("upload");

function problemWith(files) {
  const { room, maxBytes } = form.dataset;
  if (files.length > room) return `Choose at most ${room} photos.`;
  const large = files.find((file) => file.size > maxBytes);
  return large ? `${large.name} is larger than ${maxBytes / 2 ** 20} MB.` : "";
}

if (form) {
  const input = form.elements.photos;
  const button = form.querySelector("button");
  const label = button.textContent;
  const setBusy = (busy) => {
    button.disabled = busy;
    button.textContent = busy ? "Looking for faces…" : label;
  };
  input.addEventListener("change", () => {
    input.setCustomValidity(problemWith([...input.files]));
    input.reportValidity();
  });
  form.addEventListener("submit", () => setBusy(true));
  addEventListener("pageshow", () => setBusy(false));
}
