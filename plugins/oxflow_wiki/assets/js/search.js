// The page of results, `search/?q=…`.

import { askWith } from "./address.js";
import { el, latestOnly, parts } from "./dom.js";
import { openSearch } from "./search/index.js";
import { chatsOffer, remarks, result, tally } from "./search/result.js";

const STEP = 10;

export default function mount(page, { root, signal }) {
  const [input, status, notes, list, more] = parts(page, "input", "[role=status]", ".ox-remarks", "ol", ".ox-button");
  const find = openSearch(root);

  function clear() {
    for (const element of [status, notes, list]) element.replaceChildren();
    more.hidden = true;
  }

  async function prepare(limit = STEP) {
    const text = input.value;
    const found = await find(text, limit);
    if (!found) return clear;
    return () => {
      const items = found.hits.map((hit) => el("li", {}, result(hit, found.matches, root)));
      list.replaceChildren(...items);
      notes.replaceChildren(...remarks(found, root), ...chatsOffer(found, text, root));
      more.hidden = items.length === found.full + found.closest;
      status.textContent = tally(found);
    };
  }
  const search = latestOnly(prepare, status, clear);

  const links = () => [...list.querySelectorAll("a")];
  more.addEventListener("click", async () => {
    const shown = list.childElementCount;
    await search(shown + 2 * STEP);
    links()[shown]?.focus();
  });
  page.addEventListener("keydown", (event) => {
    const stops = [input, ...links()];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.isComposing || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  });
  askWith(input, search, signal, () => Math.max(list.childElementCount, STEP));
}
