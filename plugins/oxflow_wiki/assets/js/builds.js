// A host may let a browser keep files for minutes, and a tab stays open for days. This notices a newer build.

import { el } from "./dom.js";

const EVERY = 5 * 60_000;

/** The text at an address as it is deployed now. The browser's copy is used only if the host confirms it. */
export async function current(address) {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return response.text();
}

export const currentPage = async (address) => new DOMParser().parseFromString(await current(address), "text/html");

/** Calls `forget` whenever what was loaded so far has become out of date. */
export const onNewBuild = (forget, signal) => addEventListener("oxflow:build", forget, { signal });

/** A page that came out of the browser's cache may be from an earlier build than the data that it will ask for. */
async function replaceStalePage() {
  const [visit] = performance.getEntriesByType("navigation");
  if (visit?.transferSize !== 0 || visit.type === "reload" || navigator.serviceWorker?.controller) return;
  const cached = await fetch(visit.name, { cache: "only-if-cached", mode: "same-origin" });
  if ((await cached.text()) !== (await current(visit.name))) location.reload();
}

/** The page is not reloaded unasked, since someone may be reading it. */
function offerReload() {
  const reload = el("button", { click: () => location.reload() }, "Reload");
  const close = el("button", { click: () => notice.remove(), "aria-label": "Dismiss" }, "×");
  const notice = el("div", { class: "ox-updated", role: "status" }, "The wiki has been updated.", reload, close);
  document.querySelector(".ox-updated")?.remove();
  document.body.append(notice);
}

export function watchBuilds(root) {
  let known;
  async function look() {
    if (document.hidden && known !== undefined) return;
    // A locked site whose key was replaced cannot open the file, which is a change too.
    const response = await fetch(`${root}build.json`, { cache: "no-cache" }).catch(() => null);
    if (!response?.ok && ![401, 404].includes(response?.status)) return;
    const build = response.ok ? await response.text() : null;
    if (known !== undefined && build !== known) {
      dispatchEvent(new Event("oxflow:build"));
      offerReload();
    }
    known = build;
  }
  replaceStalePage().catch(() => {});
  look();
  setInterval(look, EVERY);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", look);
}
