// Says how many results a query has, and how it was understood.

import { count, el } from "../dom.js";

const FEW = 3;

export function tally({ full, closest, isEstimate }) {
  const near = `${closest} close match${closest === 1 ? "" : "es"}`;
  if (!full) return closest ? `None has every word. ${near}` : "Nothing matches.";
  return `${isEstimate ? "Up to " : ""}${count(full, "result")}${closest ? ` and ${near}` : ""}`;
}

/** The corrected words, the parts of the query that became filters, and the filters that may have been meant. */
export function remarks({ matches, filters, unquoted, suggestions }, root) {
  const correction = ({ term, word }) =>
    el("span", {}, "Searched for ", el("strong", {}, term), `, since “${word.term}” occurs nowhere.`);
  const chips = filters.flatMap(({ text }) => [" ", el("code", { class: "ox-filter" }, text)]);
  const corrections = matches.filter(({ term, word }) => term !== word.term).map(correction);
  if (unquoted) corrections.unshift(el("span", {}, "Searched without the quotes, which look like part of a pasted error."));
  const offer = ({ meant, query }) => el("span", {}, "Did you mean ", el("a", { href: address(query, root) }, meant), "?");
  return [...corrections, ...(filters.length ? [el("span", {}, "Filtered by", chips)] : []), ...suggestions.map(offer)];
}

/** A link to the same search in the full chats, where the records gave little. */
export function chatsOffer({ full, matches, filters, hasChats }, text, root) {
  if (!hasChats || full >= FEW || !matches.length || filters.some(({ name }) => name === "in")) return [];
  return [el("a", { class: "ox-search-all", href: address(`${text.trim()} in:chats`, root) }, "Search the full chats")];
}

export const address = (text, root) => new URL(`search/?${new URLSearchParams({ q: text })}`, root);
