// Reads a query's filters, as `oxflow_brain/queries/search/filters.py` does, which gives the reasons.

import { DATE, FILTER, FILTERS, LONGEST_GUESSED, NUMBERED, SHORTEST_GUESSED } from "./rules.js";
import { every, nearest, queryTerms } from "./words.js";

export function possibleFilters(index, text) {
  return every(FILTER, text).flatMap(({ 0: whole, 2: minus, 3: name, 4: space, 5: quoted, 6: bare, index: start }) => {
    if (!name) return [];
    const value = (SPELLINGS[FILTERS[name].takes] ?? String)(quoted ?? bare);
    return { text: whole, start, name, value, span: span(index, name, value), isNegated: !!minus, isSpaced: !!space };
  });
}

/** For each filter whose value is unknown, the one that may be `meant`, and the `query` with that in its place. */
export async function suggest(index, filters, whole) {
  const one = async ({ text, start, name, value, span, isNegated }) => {
    const [letters, choices] = [[...value], index.choices[name]];
    const isAName = ["choice", "person", "name"].includes(FILTERS[name].takes) && name !== "in";
    if (!isAName || letters.length < SHORTEST_GUESSED || letters.length > LONGEST_GUESSED) return [];
    if (span && (choices || (await index.having([span])).size)) return [];
    const held = await index.values(name, choices ? "" : letters[0]);
    const names = choices ? Object.keys(choices).filter((each) => held.includes(choices[each])) : held;
    const near = nearest(value, names);
    const [best] = (near.length ? near : names.filter((other) => other.startsWith(value))).sort();
    if (!best) return [];
    const meant = `${isNegated ? "-" : ""}${name}:${best.includes(" ") ? `"${best}"` : best}`;
    return { meant, query: whole.slice(0, start) + meant + whole.slice(start + text.length) };
  };
  return (await Promise.all(filters.map(one))).flat();
}

function span(index, name, value) {
  const choices = index.choices[name];
  if (name === "after") return DATE.test(value) && [`date:${value}~`, "date:~"];
  if (name === "before") return DATE.test(value) && ["date:", `date:${value}`];
  if (choices) return Object.hasOwn(choices, value) && exactly(name, choices[value]);
  return !(name === "file" && value.startsWith("//")) && exactly(name, value);
}

export const exactly = (name, value) => [`${name}:${value}`, `${name}:${value}\0`];

export function idName(text) {
  const match = NUMBERED.exec(text);
  return match ? (text[0] === "#" ? "pr" : match[1]) + match[2].replace(/^0+/, "").replaceAll("-", ".") : text;
}

const plainName = (text) => queryTerms(text).join("-");

const SPELLINGS = {
  choice: plainName,
  id: idName,
  person: (text) => plainName(text.replace(/^@/, "").split("@")[0]) || text,
  path: (text) => text.replaceAll("\\", "/").replace(/^\.\//, ""),
};
