// Draws what `cards.py` says of a record.

import { el } from "./dom.js";

export const kindName = (kind) => ({ session: "recap", dev: "person" })[kind] ?? kind;

export const fullTitle = ({ label, title }) => (label && label !== title ? `${label}: ${title}` : title);

/** Kind, status, authors and date on one line. */
export function facts({ kind, status, authors, date }) {
  return el(
    "span",
    { class: "ox-card-facts" },
    el("span", { class: "ox-card-kind" }, kindName(kind)),
    statusWord(status),
    authors.length && el("span", {}, authors.join(", ")),
    date && el("time", { datetime: date }, date),
  );
}

export const statusWord = (status) =>
  status && status !== "unknown" && el("span", { class: "ox-status", "data-status": status }, status.replace("-", " "));
