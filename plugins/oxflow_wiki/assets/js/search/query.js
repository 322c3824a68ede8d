// Reads a query and its filters, by the rules of `oxflow_brain/queries/search/query.py`, which gives the reasons.

import * as R from "./rules.js";
import { every, isCommon, queryTerms } from "./words.js";

const squeezed = (text) => text.replace(/\s+/g, " ").trim();

export const tidy = (text) => squeezed(text.normalize("NFKC").toLowerCase().replace(/[“”]/g, '"'));

const without = (pattern, text, filling = " ") => text.replace(new RegExp(pattern, "gu"), filling);

export const asksForChats = (text) => R.IN_CHATS.test(without(R.PHRASE, tidy(text), '""'));

export const isError = (text) => R.ERROR.test(without(R.PHRASE, text, '""'));

export function parse(text, filters) {
  const required = {};
  for (const each of filters.toReversed()) {
    text = text.slice(0, each.start) + text.slice(each.start + each.text.length);
    if (!each.isNegated) (required[R.FILTERS[each.name].narrows ? each.text : each.name] ??= []).push(each.span);
  }
  text = squeezed(text.replaceAll(R.TRACEBACK, "")) || text.trim();
  const terms = queryTerms(text);
  const phrases = every(R.PHRASE, text).map((match) => queryTerms(match[1])).filter((phrase) => phrase.length);
  const found = words(text, terms, phrases.flat());
  const ids = found.length <= R.MOST_WORDS_WITH_AN_ID ? [...every(R.MENTION, text), ...every(R.HASH, text)] : [];
  return {
    terms,
    words: found,
    phrases,
    required: Object.values(required),
    excluded: filters.filter((each) => each.isNegated).map((each) => each.span),
    ownPage: asId(text),
    mentions: ids.flatMap(([name]) => asId(name).map((span) => [span, queryTerms(name)])),
  };
}

function asId(text) {
  const [, bare, hash = bare] = R.COMMIT.exec(text) ?? [];
  return (hash ? [text, hash.slice(0, R.SHORT)] : [text]).map((name) => exactly("id", idName(name)));
}

function words(text, terms, quoted) {
  const uncommon = queryTerms(without(R.CONTRACTION, text)).filter((term) => !isCommon(term));
  const telling = uncommon.length ? uncommon : terms;
  const first = (list) => [...new Set(list)].slice(0, R.AT_EACH_END);
  const distinct = [...new Set([...first(telling), ...first(telling.toReversed()).reverse()])];
  const isPasted = distinct.length > R.MOST_TYPED || isError(text);
  const asked = queryTerms(without(R.FILLER, text)).filter((term) => distinct.includes(term));
  const subject = asked.length ? asked : distinct.slice(-1);
  const verb = distinct.length > 1 && R.ASKING_VERB.exec(text)?.[1];
  return distinct.map((term) => {
    const isQuoted = quoted.includes(term);
    const isFiller = !(subject.includes(term) || isQuoted || isPasted);
    const start = isQuoted || isFiller || isPasted ? null : prefix(term, term === terms.at(-1));
    return { term, prefix: start, isQuoted, isOptional: isFiller || term === verb, isFiller, isPasted };
  });
}

function prefix(term, beingTyped) {
  if (/^[0-9.]+$/.test(term)) return `${term}.`;
  return R.UNSPACED.test(term) || [...term].length >= (beingTyped ? 2 : 4) ? term : null;
}

export function possibleFilters(index, text) {
  return every(R.FILTER, text).flatMap(({ 0: whole, 2: minus, 3: name, 4: space, 5: quoted, 6: bare, index: start }) => {
    if (!name) return [];
    const value = (SPELLINGS[R.FILTERS[name].takes] ?? String)(quoted ?? bare);
    const span = spanOf(index, name, value);
    return span ? { text: whole, start, name, span, isNegated: !!minus, isSpaced: !!space } : [];
  });
}

function spanOf(index, name, value) {
  const choices = index.choices[name];
  if (name === "after") return R.DATE.test(value) && [`date:${value}~`, "date:~"];
  if (name === "before") return R.DATE.test(value) && ["date:", `date:${value}`];
  if (choices) return Object.hasOwn(choices, value) && exactly(name, choices[value]);
  return !(name === "file" && value.startsWith("//")) && exactly(name, value);
}

const exactly = (name, value) => [`${name}:${value}`, `${name}:${value}\0`];

function idName(text) {
  const match = R.NUMBERED.exec(text);
  return match ? (text[0] === "#" ? "pr" : match[1]) + match[2].replace(/^0+/, "").replaceAll("-", ".") : text;
}

const plainName = (text) => queryTerms(text).join("-");

const SPELLINGS = {
  choice: plainName,
  id: idName,
  person: (text) => plainName(text.replace(/^@/, "").split("@")[0]) || text,
  path: (text) => text.replaceAll("\\", "/").replace(/^\.\//, ""),
};
