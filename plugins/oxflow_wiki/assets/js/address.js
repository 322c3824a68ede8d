// Keeps a page's state in its query string, so that the address can be shared and Back works.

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

/**
 * Calls `show` now, and whenever a link or Back leads to this page with another query.
 * Material's instant navigation would change the address and leave the page as it is.
 */
export function follow(show, signal) {
  const here = location.pathname;
  const click = (event) => {
    const link = event.target.closest("a[href]");
    const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (modified || link?.origin !== location.origin || link.pathname !== here || link.hash) return;
    event.preventDefault();
    event.stopPropagation();
    history.pushState(null, "", link.href);
    scrollTo(0, 0);
    show();
  };
  addEventListener("click", click, { signal, capture: true });
  addEventListener("popstate", () => location.pathname === here && show(), { signal });
  show();
}
