// Starts the script of each `data-ox` element, on load and after each of Material's instant navigations.

import { watchBuilds } from "./builds.js";
import enlarge from "./enlarge.js";
import previews from "./previews.js";

const root = new URL("../../", import.meta.url).href;
let visit = new AbortController();

function start() {
  visit.abort();
  visit = new AbortController();
  const page = { root, signal: visit.signal };
  for (const element of document.querySelectorAll("[data-ox]")) {
    import(`./${element.dataset.ox}.js`).then((module) => page.signal.aborted || module.default(element, page));
  }
  previews(document.body, page);
  enlarge(document.body, page);
}

async function followOldLink() {
  if (location.hash.startsWith("#/")) (await import("./old-links.js")).default(root);
}

/** On a wide screen, the menu button folds the sidebar away, and it stays so. */
function foldSidebar() {
  const fold = (isFolded) => document.documentElement.classList.toggle("ox-folded", isFolded);
  fold(Boolean(window.__md_get?.("folded")));
  document.querySelector('.md-header [for="__drawer"]')?.addEventListener("click", (event) => {
    if (!matchMedia("(min-width: 76.25em)").matches) return showCurrentPage();
    event.preventDefault();
    window.__md_set("folded", fold());
  });
}

/** A phone's drawer is taller than its screen. */
function showCurrentPage() {
  const here = [...document.querySelectorAll(".ox-sidebar [aria-current]")].at(-1);
  const list = here?.closest(".md-nav__list");
  if (list) list.scrollTop += here.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
}

if (window.document$) window.document$.subscribe(start);
else start();
addEventListener("hashchange", followOldLink);
followOldLink();
foldSidebar();
if (location.protocol !== "file:") watchBuilds(root);
