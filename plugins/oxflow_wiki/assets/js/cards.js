// Draws what `Site.card` says of a record.

import { el } from "./dom.js";
import { NAMES } from "./kinds.js"; // Written by `pages/assets.py`.

// The site's words, as in `templates.py`.
const STATUSES = { "in-progress": "In progress", review: "In review", unknown: "No status" };
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export const fullTitle = ({ label, title }) => (label && label !== title ? `${label}: ${title}` : title);

/** Kind, status, authors and date on one line. */
export function facts({ kind, status, authors, date }) {
  return el(
    "span",
    { class: "ox-card-facts" },
    el("span", {}, NAMES[kind]),
    statusWord(status),
    authors.length && el("span", {}, authors.join(", ")),
    day(date),
  );
}

export const statusWord = (status) =>
  status && el("span", { class: "ox-status", "data-status": status }, STATUSES[status] ?? capitalised(status));

export const day = (date) =>
  date && el("time", { datetime: date }, `${+date.slice(8)} ${MONTHS[date.slice(5, 7) - 1]} ${date.slice(0, 4)}`);
