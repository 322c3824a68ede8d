// Reads a query, by the rules of `oxflow_brain/queries/search/query.py`, which gives the reasons.

import { exactly, idName } from "./filters.js";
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
