// Starts the script of each `data-ox` element, on load and after each of Material's instant navigations.

import { replaceStalePage } from "./builds.js";

const root = new URL("../../", import.meta.url).href;
let visit = new AbortController();

function start() {
  visit.abort();
  visit = new AbortController();
  const page = { root, signal: visit.signal };
  for (const element of document.querySelectorAll("[data-ox]")) {
    import(`./${element.dataset.ox}.js`).then((module) => page.signal.aborted || module.default(element, page));
  }
}

async function followOldLink() {
  if (location.hash.startsWith("#/")) (await import("./old-links.js")).default(root);
}

/** A phone's drawer is taller than its screen. */
function showCurrentPage() {
  const here = document.querySelector(".ox-sidebar [aria-current]");
  const list = here?.closest(".md-nav__list");
  if (list) list.scrollTop += here.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
}

if (window.document$) window.document$.subscribe(start);
else start();
addEventListener("hashchange", followOldLink);
followOldLink();
document.querySelector('.md-header [for="__drawer"]')?.addEventListener("click", showCurrentPage);
if (location.protocol !== "file:") replaceStalePage().catch(() => {});
