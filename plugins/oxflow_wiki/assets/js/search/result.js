// Draws the results: each with the passage that best shows why it matched, how many there are, and how the query was
// understood. `words` are the matches of `matching.js`.

import { facts, fullTitle } from "../cards.js";
import { count, el } from "../dom.js";
import { MOST_LACKS, REASONS, UNSPACED } from "./rules.js";
import { fold } from "./words.js";

const FEW = 3;
const LEAD_IN = 40;
const LENGTH = 240;
const MOST_HITS = 400;
const LETTER = /[\p{L}\p{N}\p{M}]/u;

export function result(hit, matches, root) {
  const words = matches.filter(({ word }) => !word.isFiller);
  const title = fullTitle(hit);
  const isChat = !hit.heading;
  const inTitle = isChat ? [] : hits(title, words);
  // The passage that answers, as `excerpt` in `ranking.py` picks it.
  const passages = [["", "", hit.summary ?? ""], ...hit.parts].flatMap(([anchor, heading, text, sort, done]) => {
    const source = text.replace(/\s+/g, " ").trim();
    const found = hits(source, words);
    const held = rarity([...inTitle, ...found, ...(isChat ? [] : hits(heading, words))]);
    const givesReason = REASONS.includes(sort) && (found.length > 0 || sort === "outcome");
    return source ? { anchor, heading, done, source, found, worth: [held, givesReason, sort === "fields" ? -1 : distinct(found)] } : [];
  });
  const best = firstBest(passages, ({ worth }) => worth) ?? { source: "", found: [], worth: [] };
  const opensAtPart = best.anchor && best.worth[0] > rarity(inTitle);
  const href = new URL(hit.url, root);
  const mark = [...new Set(best.found.map(({ start, end }) => best.source.slice(start, end).toLowerCase()))].join(" ");
  if (isChat && mark) href.hash = `${best.anchor}?${new URLSearchParams({ mark })}`;
  else if (opensAtPart) href.hash = best.anchor;
  const place = best.heading;
  const lacking = hit.missing.slice(0, MOST_LACKS).flatMap(struck);
  return el(
    "a",
    { class: "ox-result", href },
    el(
      "span",
      { class: "ox-result-title" },
      marked(title, inTitle),
      place && el("span", { class: "ox-result-place" }, " › ", isChat ? place : marked(place, hits(place, words))),
    ),
    facts(hit),
    el("span", { class: "ox-result-snippet" }, best.done && "Done: ", snippet(best)),
    hit.missing.length && el("span", { class: "ox-result-missing" }, "Lacks:", lacking, hit.missing.length > MOST_LACKS && " …"),
  );
}

const struck = (term) => [" ", el("s", {}, term)];

const distinct = (found) => new Set(found.map((hit) => hit.word)).size;

const rarity = (found) => [...new Set(found.map((hit) => hit.word))].reduce((sum, word) => sum + word.rarity, 0);

/** The first item with the highest list of numbers. */
function firstBest(items, worth) {
  const order = (a, b) => a.map((value, n) => b[n] - value).find(Boolean) ?? 0;
  return items.map((item) => [worth(item), item]).sort(([a], [b]) => order(a, b))[0]?.[1];
}

/** The stretch of a passage that has the most of the words. */
function snippet({ source, found }) {
  const near = ({ start }) => [distinct(found.filter((hit) => hit.start >= start && hit.end <= start + LENGTH - LEAD_IN))];
  const start = firstBest(found, near)?.start ?? 0;
  const wanted = Math.min(start - LEAD_IN, source.length - LENGTH);
  const from = wanted > 0 ? cutAt(source, wanted) : 0;
  const to = cutAt(source, from + LENGTH);
  return [from > 0 && "… ", ...marked(source, found, from, to), to < source.length && "…"];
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
    const isPrefix = word.word.prefix === word.term;
    const spellings = word.forms.toSorted((a, b) => b.length - a.length).join("|").replaceAll(".", "\\.");
    const all = [...folded.matchAll(new RegExp(`(?:(?<![0-9])0+(?=[0-9]))?(?:${spellings})`, "g"))];
    return all
      .map((match) => ({ word, start: places[match.index], end: places[match.index + match[0].length] }))
      .filter(({ start, end }) => isEdge(text, start) && (isPrefix || isEdge(text, end)))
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

export function tally({ full, closest, isEstimate }) {
  const near = `${closest} close match${closest === 1 ? "" : "es"}`;
  if (!full) return closest ? `None has every word. ${near}` : "Nothing matches.";
  return `${isEstimate ? "Up to " : ""}${count(full, "result")}${closest ? ` and ${near}` : ""}`;
}

/** The corrected words, and the parts of the query that became filters. */
export function remarks({ matches, filters, unquoted }) {
  const correction = ({ term, word }) =>
    el("span", {}, "Searched for ", el("strong", {}, term), `, since “${word.term}” occurs nowhere.`);
  const chips = filters.flatMap(({ text }) => [" ", el("code", { class: "ox-filter" }, text)]);
  const corrections = matches.filter(({ term, word }) => term !== word.term).map(correction);
  if (unquoted) corrections.unshift(el("span", {}, "Searched without the quotes, which look like part of a pasted error."));
  return [...corrections, ...(filters.length ? [el("span", {}, "Filtered by", chips)] : [])];
}

/** A link to the same search in the full chats, where the records gave little. */
export function chatsOffer({ full, matches, filters, hasChats }, text, root) {
  if (!hasChats || full >= FEW || !matches.length || filters.some(({ name }) => name === "in")) return [];
  return [el("a", { class: "ox-search-all", href: address(`${text.trim()} in:chats`, root) }, "Search the full chats")];
}

export const address = (text, root) => new URL(`search/?${new URLSearchParams({ q: text })}`, root);
