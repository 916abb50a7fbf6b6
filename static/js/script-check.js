// A classic ES5 script, so that it also runs in a browser that cannot parse or load the page's modules.

window.addEventListener("load", function () {
  if (document.getElementById("camera-panel").hasAttribute("data-initialised")) return;
  document.getElementById("unsupported-notice").removeAttribute("hidden");
});
