// Swagger UI gives screen readers no name for a parameter's drop-down list.
new MutationObserver(() => {
  for (const list of document.querySelectorAll("[data-param-name] select:not([aria-label])")) {
    list.setAttribute("aria-label", list.closest("[data-param-name]").dataset.paramName);
  }
}).observe(document.body, { childList: true, subtree: true });
