// Filters and sorts a whole list, across its pages. The address keeps the choice.

import { follow, parameter, remember } from "./address.js";
import { current } from "./builds.js";
import { el, latestOnly, parts } from "./dom.js";

const AT_ONCE = 50;
const FILTERS = {
  author: (row, value) => row.authors.includes(value),
  epic: (row, value) => row.items.includes(`epic/${value}`),
  story: (row, value) => row.items.includes(`story/${value}`),
  status: (row, value) => (value === "in-force" ? row.isInForce : row.status === value),
  from: (row, value) => row.date && row.date >= value,
  to: (row, value) => row.date && row.date <= value,
};
const { compare } = new Intl.Collator("en", { numeric: true });
/** Rows without the value go last, whichever the direction. */
const by = (key, direction = 1) => (a, b) => !key(a) - !key(b) || direction * compare(key(a), key(b));
const ORDERS = {
  newest: by((row) => row.date, -1),
  oldest: by((row) => row.date),
  author: by((row) => row.authors[0]),
  epic: by((row) => row.items.find((key) => key.startsWith("epic/"))),
  status: by((row) => row.status),
  title: by((row) => row.title),
};

/** Every row's keys. Its `element()` comes from the list page that it is on. */
async function loadRows() {
  const json = await current("rows.json");
  const { pageSize, rows } = JSON.parse(json);
  const pages = [];
  async function load(index) {
    const page = new DOMParser().parseFromString(await current(index ? `page-${index + 1}.html` : "./"), "text/html");
    // A row finds its element by position, so a deployment since the rows were loaded would show other records.
    if ((await current("rows.json")) !== json) throw new Error("The list has changed.");
    return page.querySelectorAll(".ox-list .ox-row");
  }
  const page = (index) => (pages[index] ??= load(index));
  return rows.map(([date, authors, items, status, title, isInForce], index) => {
    const element = async () => (await page(Math.floor(index / pageSize)))[index % pageSize].cloneNode(true);
    return { date, authors, items, status, title, isInForce, element };
  });
}

async function results(rows, limit, startAgain) {
  const list = el("ol", { class: "ox-rows" });
  const more = el("button", { class: "ox-button", click: () => extend(AT_ONCE).catch(startAgain) }, "Show more");
  async function extend(count) {
    if (list.ariaBusy) return; // A second click must not ask for the same rows again.
    list.ariaBusy = "true";
    try {
      const next = rows.slice(list.children.length, list.children.length + count);
      list.append(...(await Promise.all(next.map((row) => row.element()))));
    } finally {
      list.ariaBusy = null;
    }
    more.hidden = list.children.length >= rows.length;
  }
  await extend(limit);
  return [list, more];
}

/** Says how many rows match. It names each filter, since the address may hold one that no control can show. */
function summary(matching, total, chosen) {
  const filters = chosen.map((name) => `${name}: ${parameter(name)}`).join(", ");
  const clear = el("a", { href: location.pathname }, "Clear");
  return [`${matching} of ${total} match`, ...(filters ? [` ${filters}. `, clear] : [])];
}

export default function mount(element, { signal }) {
  const [form, status, found, page] = parts(element, "form", "[role=status]", ".ox-list-found", ".ox-list-page");
  if (!form) return;
  let all;

  async function prepare(limit = AT_ONCE) {
    const chosen = Object.keys(FILTERS).filter(parameter);
    const order = Object.hasOwn(ORDERS, parameter("sort")) ? ORDERS[parameter("sort")] : undefined;
    const isPlain = !chosen.length && !order;
    const whole = isPlain ? [] : (all ??= await loadRows());
    const rows = whole.filter((row) => chosen.every((name) => FILTERS[name](row, parameter(name))));
    const elements = await results(order ? rows.sort(order) : rows, limit, startAgain);
    return () => {
      [page.hidden, found.hidden] = [!isPlain, isPlain];
      status.replaceChildren(...(isPlain ? [] : summary(rows.length, whole.length, chosen)));
      found.replaceChildren(...elements);
    };
  }

  const afresh = (limit) => {
    all = undefined;
    return prepare(limit);
  };
  const update = latestOnly((limit) => prepare(limit).catch(() => afresh(limit)), status, () => found.replaceChildren());
  const startAgain = () => {
    all = undefined;
    update();
  };

  form.hidden = false;
  form.addEventListener("change", ({ target }) => {
    remember({ [target.name]: target.value });
    update();
  });
  const show = (limit) => {
    for (const field of form.elements) field.value = parameter(field.name);
    return update(limit);
  };
  follow(show, signal, () => Math.max(found.querySelectorAll(".ox-row").length, AT_ONCE));
}
