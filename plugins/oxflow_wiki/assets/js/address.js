// Keeps a page's state in its query string, so that the address can be shared and Back works.

import { settled } from "./dom.js";

export const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** Sets parameters without a new step in the history. An empty value removes one. */
export function remember(values) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(history.state, "", url);
}

// The browser restores the scroll position before a script has drawn anything, and Material's instant navigation
// overwrites `history.state`. So the reader's place on each address is kept for the life of the tab.
const [arrival] = performance.getEntriesByType("navigation");
let cameBack = arrival?.name === location.href && arrival.type !== "navigate";
addEventListener("popstate", () => (cameBack = true));
addEventListener("click", () => (cameBack = false), { capture: true });

function places(use) {
  try {
    return use(sessionStorage, `oxflow:${location.pathname}${location.search}`);
  } catch {
    return null; // Storage is full or forbidden, which costs only the position.
  }
}

/**
 * Calls `show` now, and whenever a link or Back leads to this page with another query.
 * Material's instant navigation would change the address and leave the page as it is.
 *
 * `extent()` says how far the reader has unfolded the page. After Back, `show` is given that value, and once it has
 * resolved, the page scrolls to where it was and the link that was followed has the focus again.
 */
export function follow(show, signal, extent = () => undefined) {
  const here = location.pathname;
  let drawing = 0;
  let followed;
  const links = () => [...document.querySelectorAll("[data-ox] a[href]")];
  const keep = () => {
    if (drawing || location.pathname !== here) return;
    places((storage, key) => storage.setItem(key, JSON.stringify({ top: scrollY, followed, extent: extent() })));
  };
  const draw = async () => {
    const place = cameBack && places((storage, key) => JSON.parse(storage.getItem(key)));
    drawing++;
    await show(place?.extent);
    drawing--;
    followed = undefined;
    if (!place || signal.aborted) return;
    links()[place.followed]?.focus({ preventScroll: true });
    scrollTo(0, place.top);
  };
  const click = (event) => {
    const link = event.target.closest("a[href]");
    followed = links().indexOf(link);
    keep();
    const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (modified || link?.origin !== location.origin || link.pathname !== here || link.hash) return;
    event.preventDefault();
    event.stopPropagation();
    history.pushState(null, "", link.href);
    scrollTo(0, 0);
    draw();
  };
  addEventListener("click", click, { signal, capture: true });
  for (const type of ["scroll", "pagehide"]) addEventListener(type, keep, { signal });
  addEventListener("popstate", () => location.pathname === here && draw(), { signal });
  draw();
}

/** Calls `ask` as a page's one field is typed in, on Enter, and as `follow` does. The address keeps the field's text. */
export function askWith(input, ask, signal, extent) {
  input.addEventListener("input", async () => {
    remember({ [input.name]: input.value });
    if (await settled(input)) ask();
  });
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask();
  });
  if (input.value) remember({ [input.name]: input.value });
  const show = (limit) => {
    input.value = parameter(input.name);
    return ask(limit);
  };
  follow(show, signal, extent);
}
