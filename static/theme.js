// Not a module, so that it runs before the first paint.
if (localStorage.theme === "light" || localStorage.theme === "dark") {
  document.documentElement.dataset.theme = localStorage.theme;
}
