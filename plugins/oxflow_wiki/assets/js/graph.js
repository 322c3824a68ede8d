// The graph page: a band for each epic, or with `?focus=<key>` the neighbourhood of one record.

import { follow, parameter, remember } from "./address.js";
import { fullTitle } from "./cards.js";
import { band, diagram, neighbourhood } from "./diagram.js";
import { el, latestOnly, parts } from "./dom.js";
import { COLUMNS } from "./kinds.js";
import { dataset } from "./shards.js";

const BANDS = 5;

export default function mount(page, { root, signal }) {
  const [form, select, status, canvas] = parts(page, "form", "select", "[role=status]", ".ox-canvas");
  const boxes = [...form.querySelectorAll("[type=checkbox]")];
  const read = dataset(new URL("graph/data/", root));
  // How many bands are drawn, and how many records of each group that has been asked for more.
  let extent;

  const load = (wanted = { bands: BANDS, groups: {} }) => {
    extent = wanted;
    return read(prepare);
  };
  const show = latestOnly(load, status, () => canvas.replaceChildren());

  async function prepare(tables) {
    const focus = parameter("focus");
    const node = focus && (await tables.nodes.get(focus));
    const drawn = node ? await around(focus, node, tables) : await overview(tables);
    return () => {
      form.hidden = Boolean(node);
      const empty = drawn.length ? "" : "There are no epics, stories or decisions to draw.";
      status.textContent = focus && !node ? `No record has the key ${focus}, so this is the whole graph.` : empty;
      const hadFocus = canvas.contains(document.activeElement);
      canvas.replaceChildren(...drawn);
      if (hadFocus) canvas.querySelector("[aria-current] a")?.focus({ preventScroll: true });
    };
  }

  async function around(key, node, { nodes }) {
    const whole = el("p", {}, el("a", { href: new URL("graph/", root) }, "← The whole graph"));
    return [whole, await section(`Around ${fullTitle(node[0])}`, neighbourhood(key, node), "ox-around", nodes)];
  }

  async function overview({ bands, nodes }) {
    const limit = extent.bands;
    // After "All", the list has one option for each band.
    const options = [...select.options].slice(1);
    select.value = options.some((option) => option.value === parameter("epic")) ? parameter("epic") : "";
    for (const box of boxes) box.checked = parameter("with").split(",").includes(box.value);
    const kinds = COLUMNS.filter((kind) => boxes.every((box) => box.value !== kind || box.checked));
    const chosen = select.value ? [...select.selectedOptions] : options;
    const drawn = chosen.slice(0, limit).map(async (option) => {
      const view = band((await bands.get(option.value)) ?? [], kinds);
      return view.columns.length > 0 && section(option.text, view, "ox-band", nodes);
    });
    const click = async () => {
      await show({ ...extent, bands: limit + 2 * BANDS });
      canvas.children[limit]?.querySelector("a")?.focus();
    };
    const more = chosen.length > limit && el("button", { class: "ox-button", click }, "Show more");
    return [...(await Promise.all(drawn)), more].filter(Boolean);
  }

  async function section(title, view, style, table) {
    const groups = view.columns.flatMap((column) => column.groups);
    for (const [n, group] of groups.entries()) group.limit = extent.groups[`${n} ${title}`] ?? group.limit;
    // All is drawn again, since the site may have been rebuilt since this part was.
    const grow = async (key) => {
      for (const [n, group] of groups.entries()) extent.groups[`${n} ${title}`] = group.limit;
      const place = [...canvas.children].indexOf(frame.parentElement);
      await show(extent);
      canvas.children[place]?.querySelector(`[data-key="${CSS.escape(key)}"] a`)?.focus();
    };
    const frame = el("div", { class: "ox-frame" }, await diagram(view, { table, root, grow }));
    return el("section", { class: style }, el("h2", {}, title), frame);
  }

  form.addEventListener("change", () => {
    remember({ epic: select.value, with: boxes.flatMap((box) => (box.checked ? box.value : [])).join(",") });
    show();
  });
  follow(show, signal, () => extent);
}
