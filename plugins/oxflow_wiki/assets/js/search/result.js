// Draws one result: its title, its facts, and the passage that best shows why it matched.

import { facts, fullTitle } from "../cards.js";
import { el } from "../dom.js";
import { UNSPACED, fold } from "./words.js";

const LEAD_IN = 40;
const LENGTH = 180;
const MOST_HITS = 400;
const LETTER = /[\p{L}\p{N}\p{M}]/u;

export function result(row, words, root, attributes = {}) {
  const title = fullTitle(row);
  return el(
    "a",
    { class: "ox-result", href: new URL(row.url, root), ...attributes },
    el("span", { class: "ox-result-title" }, marked(title, hits(title, words))),
    facts(row),
    el("span", { class: "ox-result-snippet" }, snippet(row, words)),
  );
}

/** The summary, unless a passage of the text holds more of the words. */
function snippet({ summary, text }, words) {
  const passages = [summary ?? "", text].map((source) => passage(source.replace(/\s+/g, " ").trim(), words));
  const { source, found, start } = passages[+(!summary || passages[1].covered > passages[0].covered)];
  const wanted = Math.min(start - LEAD_IN, source.length - LENGTH);
  const from = wanted > 0 ? cutAt(source, wanted) : 0;
  const to = cutAt(source, from + LENGTH);
  return [from > 0 && "… ", ...marked(source, found, from, to), to < source.length && "…"];
}

function passage(source, words) {
  const found = hits(source, words);
  let best = { source, found, start: 0, covered: 0 };
  for (const { start } of found) {
    const near = found.filter((hit) => hit.start >= start && hit.end <= start + LENGTH - LEAD_IN);
    const covered = new Set(near.map((hit) => hit.word)).size;
    if (covered > best.covered) best = { source, found, start, covered };
  }
  return best;
}

/** The start of the next word, where one is near, and never the middle of a character. */
function cutAt(text, place) {
  const space = text.slice(place, place + 20).indexOf(" ");
  return Math.min(text.length, place + (space < 0 ? /[\udc00-\udfff]/.test(text[place] ?? "") : space + 1));
}

/** Where the words stand in a text, in order. They are sought in a folded copy, whose places lead back to the text. */
function hits(text, words) {
  let folded = "";
  const places = [];
  for (const { 0: piece, index } of text.matchAll(/[ -~]+|[^ -~]/gu)) {
    const ascii = piece <= "\x7f";
    const plain = ascii ? piece.toLowerCase() : fold(piece);
    for (let i = 0; i < plain.length; i++) places.push(ascii ? index + i : index);
    folded += plain;
  }
  places.push(text.length);
  const found = words.flatMap((word) => {
    const spellings = [word.term, ...word.forms].join("|").replaceAll(".", "\\.");
    const all = [...folded.matchAll(new RegExp(`(?:(?<![0-9])0+(?=[0-9]))?(?:${spellings})`, "g"))];
    return all
      .map((match) => ({ word, start: places[match.index], end: places[match.index + match[0].length] }))
      .filter(({ start, end }) => isEdge(text, start) && (word.prefix === word.term || isEdge(text, end)))
      .slice(0, MOST_HITS / words.length);
  });
  return found.sort((a, b) => a.start - b.start);
}

/** Whether a word, or a part of an identifier, can start or end here. */
function isEdge(text, place) {
  const [before, after] = [text[place - 1] ?? "", text[place] ?? ""];
  const hump = /^([a-z0-9][A-Z]|[A-Z]{2}[a-z]{2})/.test(before + text.slice(place, place + 3));
  return !LETTER.test(before) || !LETTER.test(after) || hump || UNSPACED.test(before + after);
}

function marked(text, found, from = 0, to = text.length) {
  const parts = [];
  let done = from;
  for (const { start, end } of found.filter((hit) => hit.start >= from && hit.end <= to)) {
    // Chinese and Japanese are matched in pairs of characters, which overlap.
    if (start <= done && parts.length) parts.at(-1).append(text.slice(done, end));
    else parts.push(text.slice(done, start), el("mark", {}, text.slice(start, end)));
    done = Math.max(done, end);
  }
  return [...parts, text.slice(done, to)];
}
