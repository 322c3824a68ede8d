
// The worker adds this to each page that it opens: a padlock that locks every site of ours at this origin again.

const LABEL = "Lock the wiki on this device";
const ICON = `<svg viewBox="0 0 24 24" aria-hidden="true" style="fill: none; stroke: currentColor; stroke-width: 1.8">
  <rect x="5" y="10.5" width="14" height="10" rx="2"/><path d="M8.5 10.5v-3a3.5 3.5 0 0 1 7 0v3"/></svg>`;
const root = new URL(".", import.meta.url).href;
const lastClosed = localStorage[CLOSED];

/** The page goes blank before anything is asked of the host, which may stall. */
function blank() {
  document.documentElement.replaceChildren(Object.assign(document.createElement("title"), { text: "Locked" }));
}

function leave() {
  blank();
  forgetReading();
  // The open address may hold a search. At the top, a new address without its hash would load nothing.
  history.replaceState(null, "", root);
  location.reload();
}

async function lock() {
  blank();
  await keyStore("clear");
  localStorage[CLOSED] = Date.now();
  leave();
}

/** A browser fetches a download past the worker: the host would see its path, and have no such file. */
async function download(event) {
  const link = event.target.closest?.("a[href]");
  if (!(link?.href.startsWith?.(root) && (event.altKey || link.hasAttribute("download")))) return;
  event.preventDefault();
  const response = await fetch(link.href);
  if (!response.ok) return location.assign(link.href);
  const name = link.download || decodeURIComponent(link.pathname.replace(/\/$/, ".html").split("/").pop());
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const button = document.createElement("button");
Object.assign(button, { className: "md-header__button md-icon", title: LABEL, ariaLabel: LABEL, innerHTML: ICON });
button.addEventListener("click", () => confirm(`${LABEL}? You will need the key to read it again.`) && lock());
document.querySelector(".md-header__inner")?.append(button);

// Other tabs hear of it through the storage. A page that Back brings out of memory looks before it is painted.
for (const name of ["storage", "pageshow"]) addEventListener(name, () => localStorage[CLOSED] !== lastClosed && leave());
keyStore("get", root).then((keys) => keys || leave()); // The padlock was pressed while this page was loading.
addEventListener("click", download, { capture: true });
// A link with a key that leads to the page already open loads nothing, and would leave the key in the address.
addEventListener("hashchange", () => KEY_IN_LINK.test(location.hash) && location.reload());
