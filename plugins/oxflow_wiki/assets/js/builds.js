// A host may let a browser keep files for minutes. These keep a page from joining two builds.

/** The text at an address as it is deployed now. The browser's copy is used only if the host confirms it. */
export async function current(address) {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return response.text();
}

/** A page that came out of the browser's cache may be from an earlier build than the data that it will ask for. */
export async function replaceStalePage() {
  const [visit] = performance.getEntriesByType("navigation");
  if (visit?.transferSize !== 0 || visit.type === "reload" || navigator.serviceWorker?.controller) return;
  const cached = await fetch(visit.name, { cache: "only-if-cached", mode: "same-origin" });
  if ((await cached.text()) !== (await current(visit.name))) location.reload();
}
