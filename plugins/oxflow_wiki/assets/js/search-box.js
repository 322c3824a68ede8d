// The search box in the header: a combobox that `/` or Ctrl-K opens, and arrows and Enter drive.

import { count, el, latestOnly, settled } from "./dom.js";

const SHOWN = 8;

// Not left to `mount`, which runs a moment after the page is there.
document.addEventListener("keydown", (event) => {
  const command = event.ctrlKey || event.metaKey;
  const typing = event.target.isContentEditable || event.target.matches("input, textarea, select");
  if (command ? event.key !== "k" : event.key !== "/" || typing) return;
  event.preventDefault();
  const input = document.querySelector(".ox-search input");
  input.focus();
  input.select();
});

export default function mount(form, { root, signal }) {
  const input = form.querySelector("input");
  const list = form.querySelector("[role=listbox]");
  const status = form.querySelector("[role=status]");
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal });
  const notes = form.querySelector(".ox-remarks");
  let find;
  let pending;
  let hasFailed;

  async function prepare(text) {
    // Every page has the box, and few visits use it.
    const modules = await Promise.all(["index", "result"].map((name) => import(`./search/${name}.js`)));
    const { openSearch, address, chatsOffer, remarks, tally, result } = Object.assign({}, ...modules);
    find ??= openSearch(root);
    const found = await find(text, SHOWN);
    if (!found) return () => show([], "");
    const options = found.hits.map((hit) => result(hit, found.matches, root));
    const total = count(found.full + found.closest, "result");
    const all = el("a", { class: "ox-search-all", href: address(text, root) }, `Open ${total} as a page`);
    if (options.length) options.push(all);
    return () => show([...options, ...chatsOffer(found, text, root)], tally(found), remarks(found));
  }
  const search = latestOnly(prepare, status, () => {
    show([], "");
    hasFailed = true;
  });

  function show(options, message, remarks = []) {
    hasFailed = false;
    notes.replaceChildren(...remarks);
    for (const [number, option] of options.entries()) {
      Object.assign(option, { id: `ox-search-option-${number}`, tabIndex: -1 }).setAttribute("role", "option");
    }
    list.replaceChildren(...options);
    status.textContent = message;
    select(null);
    open(document.activeElement === input);
  }

  function open(wanted) {
    form.toggleAttribute("data-open", wanted);
    list.hidden = !wanted || !list.childElementCount;
    input.setAttribute("aria-expanded", !list.hidden);
  }

  function select(chosen) {
    for (const option of list.children) option.setAttribute("aria-selected", option === chosen);
    if (chosen) input.setAttribute("aria-activedescendant", chosen.id);
    else input.removeAttribute("aria-activedescendant");
    chosen?.scrollIntoView({ block: "nearest" });
  }

  const selected = () => list.querySelector("[aria-selected=true]");
  const update = () => (pending = settled(input).then((still) => still && search(input.value)));

  // A browser remembers a script that failed to load, so then only a new page can try again.
  const retry = () => (find ? update() : form.submit());

  // Each waits for the results of what has been typed, so that a fast typist does not get those of an earlier word.
  const keys = {
    ArrowDown: () => select(selected()?.nextElementSibling ?? list.firstElementChild),
    ArrowUp: () => select(selected()?.previousElementSibling ?? list.lastElementChild),
    Enter: () => (hasFailed ? retry() : (selected() ?? list.firstElementChild)?.click()),
  };
  on(input, "keydown", async (event) => {
    if (event.isComposing || !(event.key in keys || event.key === "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") return input.blur();
    await pending;
    keys[event.key]();
  });
  on(input, "input", update);
  on(input, "focus", () => {
    open(true);
    update();
  });
  on(input, "blur", () => open(false));
  // A press in the list must not take the focus, which would close it before the click.
  on(form.querySelector(".ox-search-panel"), "mousedown", (event) => event.preventDefault());
  const close = ({ target }) => list.contains(target) && input.blur();
  window.addEventListener("click", close, { signal, capture: true });
  if (document.activeElement === input) update();
}
