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
      notes.replaceChildren(...remarks(found), ...chatsOffer(found, text, root));
      more.hidden = items.length === found.full + found.closest;
      status.textContent = tally(found);
    };
  }
  const search = latestOnly(prepare, status, clear);

  more.addEventListener("click", async () => {
    const shown = list.childElementCount;
    await search(shown + 2 * STEP);
    list.querySelectorAll("a")[shown]?.focus();
  });
  askWith(input, search, signal, () => Math.max(list.childElementCount, STEP));
}
