// Chooses a diagram's columns of records and the lines between them, and draws it.
// The nodes are ordinary links, so they wrap and take the keyboard.

import { day, fullTitle, statusWord } from "./cards.js";
import { el } from "./dom.js";
import { NAMES } from "./kinds.js";

const SVG = "http://www.w3.org/2000/svg";
const MORE = 24;
const kindOf = (key) => key.split("/", 1)[0];

const RELATIONS = {
  // As the neighbour is to the record in the middle: pointing at it, and pointed at.
  mentions: ["mentions it", "mentioned"],
  part_of: ["part of it", "its epic"],
  worked_on: ["worked on it", "worked on"],
  produced: ["produced it", "produced"],
  validates: ["validated it", "validated"],
  reviews: ["reviewed it", "reviewed"],
  supersedes: ["supersedes it", "superseded"],
  behind: ["from the work on it"],
  authored_by: ["written by them", "its author"],
};

const groups = (keys, limit) =>
  [...new Set(keys.map(kindOf))].map((kind) => ({ kind, limit, keys: keys.filter((key) => kindOf(key) === kind) }));

/** One record between its neighbours: first those that point at it, then those that it points at. */
export function neighbourhood(key, [, incoming, outgoing]) {
  const side = (title, links, direction) =>
    groups(Object.keys(links), 5).map((group) => ({ ...group, title, note: (it) => RELATIONS[links[it]]?.[direction] }));
  const all = [...side("Links here", incoming, 0), ...side("Links to", outgoing, 1)];
  // Nearly all of an epic's links point at it, so the columns are cut by height and not by direction.
  const height = (some) => some.reduce((sum, group) => sum + Math.min(group.keys.length, group.limit + 1), 0);
  const tallest = (cut) => Math.max(height(all.slice(0, cut)), height(all.slice(cut)));
  const byDirection = groups(Object.keys(incoming)).length;
  const cut = tallest(byDirection) <= 8 ? byDirection : [...all.keys()].sort((a, b) => tallest(a) - tallest(b))[0];
  const middle = { groups: groups([key], 1), centre: true };
  return {
    columns: [{ groups: all.slice(0, cut) }, middle, { groups: all.slice(cut) }],
    joined: (a, b) => (a.column === 1) !== (b.column === 1),
  };
}

/** An epic, its stories, the work on them where that is asked for, and the decisions, from left to right. */
export function band(keys, kinds) {
  const linked = (a, b) => b.key in a.incoming || b.key in a.outgoing;
  const present = kinds.filter((kind) => keys.some((key) => kindOf(key) === kind));
  // A column on its own, such as a plain decision log, has no lines to other columns that could crowd it.
  const all = groups(keys, present.length > 1 ? 12 : 50);
  return {
    columns: present.map((kind) => ({ groups: all.filter((group) => group.kind === kind) })),
    joined(a, b, nodes) {
      if (!linked(a, b)) return false;
      if (a.column === b.column) return a.card.kind === "decision";
      // A line past a column is left out where the way already leads through it.
      return !nodes.some((via) => via.column > a.column && via.column < b.column && linked(a, via) && linked(via, b));
    },
  };
}

/** Resolves to the element of one of those views. `grow` is called when a group has been asked to show more. */
export async function diagram(view, { table, root, grow }) {
  const columns = await Promise.all(view.columns.map((column, place) => load(column, place, table)));
  const nodes = columns.flat(2);
  const edges = nodes.flatMap((a, i) => nodes.slice(i + 1).filter((b) => view.joined(a, b, nodes)).map((b) => [a, b]));
  const lines = document.createElementNS(SVG, "svg");
  lines.setAttribute("aria-hidden", "true");
  const element = el("div", { class: "ox-diagram" }, lines);

  for (const [place, column] of view.columns.entries()) {
    const parts = column.groups.flatMap((group, i) => [
      group.title !== column.groups[i - 1]?.title && el("h3", {}, group.title),
      untangled(columns[place][i], edges).map((node) => (node.element = box(node, { ...column, ...group }, root))),
      group.keys.length > group.limit && moreButton(group, grow),
    ]);
    element.append(el("div", { class: "ox-column" }, parts.flat()));
  }
  const paths = edges.map(([a, b]) => {
    const path = lines.appendChild(document.createElementNS(SVG, "path"));
    // Dashed, so that it does not seem to end at a box that it only passes behind.
    path.classList.toggle("ox-far", b.column - a.column > 1);
    return path;
  });
  new ResizeObserver(() => paths.forEach((path, i) => path.setAttribute("d", curve(...edges[i])))).observe(element);

  const light = ({ target, type }) => {
    const lit = ["pointerover", "focusin"].includes(type) && nodes.find((node) => node.element.contains(target));
    const near = new Set(edges.filter((edge) => edge.includes(lit)).flat());
    paths.forEach((path, i) => path.classList.toggle("ox-lit", edges[i].includes(lit)));
    for (const node of nodes) node.element.classList.toggle("ox-lit", near.has(node));
  };
  for (const type of ["pointerover", "pointerleave", "focusin", "focusout"]) element.addEventListener(type, light);
  return element;
}

function load({ groups }, column, table) {
  const node = async (key) => {
    const [card, incoming, outgoing] = await table.get(key);
    return { key, column, card, incoming, outgoing };
  };
  return Promise.all(groups.map(({ keys, limit }) => Promise.all(keys.slice(0, limit).map(node))));
}

/** Puts each node near the mean height of its neighbours to the left, so that few lines cross. */
function untangled(group, edges) {
  for (const node of group) {
    const left = edges.filter(([a, b]) => b === node && a.column < b.column).map(([a]) => a.height);
    node.height = left.length ? left.reduce((sum, height) => sum + height) / left.length : 1;
  }
  const sorted = group.toSorted((a, b) => a.height - b.height);
  sorted.forEach((node, i) => (node.height = (i + 0.5) / sorted.length));
  return sorted;
}

function box({ key, card }, column, root) {
  const title = fullTitle(card);
  const focus = new URL(`graph/?${new URLSearchParams({ focus: key })}`, root);
  const hint = `Neighbours of ${title}`;
  return el(
    "div",
    { class: "ox-node", "data-key": key, "data-status": card.status, "aria-current": column.centre },
    el("a", { class: "ox-node-title", href: new URL(card.url, root), title }, title),
    el(
      "span",
      { class: "ox-card-facts" },
      !card.label && el("span", {}, NAMES[card.kind]),
      statusWord(card.status) || day(card.date),
      column.note && el("span", {}, column.note(key)),
    ),
    !column.centre && el("a", { class: "ox-node-focus", href: focus, title: hint, "aria-label": hint }),
  );
}

function moreButton(group, grow) {
  const click = () => {
    const next = group.keys[group.limit];
    group.limit += MORE;
    grow(next);
  };
  const text = `${(group.keys.length - group.limit).toLocaleString("en")} more`;
  return el("button", { class: "ox-button", click, "aria-label": `${NAMES[group.kind]}: ${text}` }, text);
}

/** From one box's right edge to the other's left; within a column, an arc on the right. */
function curve(a, b) {
  const [from, to] = [a.element, b.element];
  const [y1, y2] = [from, to].map((node) => node.offsetTop + node.offsetHeight / 2);
  const x1 = from.offsetLeft + from.offsetWidth;
  const x2 = a.column === b.column ? x1 : to.offsetLeft;
  const bend = a.column === b.column ? x1 + Math.min(48, 16 + Math.abs(y2 - y1) / 12) : (x1 + x2) / 2;
  return `M${x1},${y1} C${bend},${y1} ${bend},${y2} ${x2},${y2}`;
}
