// Answers a query, as `oxflow_brain/queries/search/ranking.py` does, which gives the reasons.

import { past } from "../shards.js";
import { inAll, matchWord, matchWords } from "./matching.js";
import { isError, parse, possibleFilters, tidy } from "./query.js";
import * as R from "./rules.js";
import { every, isCommon, pairHashes, queryTerms } from "./words.js";

const CHECKED_AT_ONCE = 10;

export async function search(index, typed, limit) {
  const text = tidy(typed);
  const possible = possibleFilters(index, text);
  const meant = await Promise.all(possible.map((each) => isMeant(index, each, text)));
  const filters = possible.filter((_, n) => meant[n]);
  const asTyped = parse(text, filters);
  const unquoted = await hasPastedQuotes(index, asTyped, text);
  const query = unquoted ? parse(text.replaceAll('"', " "), filters) : asTyped;
  if (!query.terms.length && !filters.length) return null;

  const groups = query.words.length || query.required.length ? query.required : [[["kind:", past("kind:")]]];
  const [matches, own, cited, phrased, passing, barred] = await Promise.all([
    matchWords(index, query.words),
    index.having(query.terms.length ? query.ownPage : []),
    Promise.all(query.mentions.map(async ([span, terms]) => ({ refs: await index.having([span]), terms }))),
    Promise.all(query.phrases.map((phrase) => mayHold(index, phrase))),
    Promise.all(groups.map((spans) => index.having(spans))),
    index.having(query.excluded),
  ]);
  const named = new Set([...own, ...cited.flatMap(({ refs }) => [...refs])]);
  const matching = new Set([...named, ...matches.flatMap(({ word, scores }) => (word.isFiller ? [] : [...scores.keys()]))]);
  const pools = phrased.length || !matches.length ? phrased : [matching];
  const found = inAll([...pools, ...passing]).filter((ref) => !barred.has(ref));

  const lacks = (ref, { scores, word }) =>
    !word.isOptional &&
    !scores.has(ref) &&
    !own.has(ref) &&
    !cited.some(({ refs, terms }) => refs.has(ref) && terms.includes(word.term));
  const missing = new Map(found.map((ref) => [ref, matches.filter((m) => lacks(ref, m)).map(({ term }) => term)]));
  const isFull = (ref) => missing.get(ref)?.length === 0;
  const [scores, inLine] = await score(index, query, matches, found);
  const add = (refs, tier) => refs.filter(isFull).forEach((ref) => scores.set(ref, scores.get(ref) + tier * R.TIER));
  for (const ref of found.filter(isFull)) scores.set(ref, scores.get(ref) + Math.floor(scores.get(ref) * R.EVERY_WORD_BONUS));
  const byScore = (a, b) => scores.get(b) - scores.get(a) || (a < b ? -1 : 1);
  if (!found.some(isFull) && query.words.filter((word) => !word.isFiller && !word.isPasted).length >= R.FEWEST_TO_BORROW) {
    for (const match of await borrowed(index, found.toSorted(byScore).slice(0, R.LENDERS), matches)) {
      for (const [ref, amount] of match.scores) scores.set(ref, (scores.get(ref) ?? 0) + Math.floor(amount * R.LENT_SHARE));
    }
  }
  add([...named], 1);
  add(inLine, 2);
  add([...own], 4);
  const askedFor = new Set([...named, ...(query.terms.length >= R.SURELY_PASTED ? inLine : [])]);
  for (const old of found.filter((ref) => Object.hasOwn(index.replaced, ref) && !askedFor.has(ref)).sort()) {
    const asGood = index.replaced[old].filter((ref) => missing.get(ref)?.length <= missing.get(old).length);
    for (const ref of asGood) scores.set(ref, Math.max(scores.get(ref), scores.get(old) + 1));
  }
  const ranked = found.sort(byScore);
  const tooFar = new Set(ranked.filter((ref) => !isFull(ref)).slice(R.MOST_CLOSEST));

  const { refs, isEstimate } = query.phrases.length
    ? await holding(index, ranked, query.phrases, limit)
    : { refs: ranked.filter((ref) => !tooFar.has(ref)) };
  const hit = async (ref) => ({ ...(await index.row(ref)), missing: missing.get(ref) });
  const hits = await Promise.all(refs.slice(0, limit).map(hit));
  const full = refs.filter(isFull).length;
  return { hits, full, closest: refs.length - full, isEstimate, matches, filters, unquoted, hasChats: index.hasChats };
}

async function borrowed(index, best, matches) {
  const titles = (await Promise.all(best.map((ref) => index.row(ref)))).map(({ title }) => title.split(" · ")[0]);
  const isNew = (term) => !isCommon(term) && !matches.some(({ terms }) => terms.has(term));
  const terms = [...new Set(titles.flatMap(queryTerms).filter(isNew))].slice(0, R.MOST_LENT);
  return Promise.all(terms.map((term) => matchWord(index, { term }, term)));
}

async function hasPastedQuotes(index, { terms, phrases }, text) {
  if (!phrases.length || isError(text)) return phrases.length > 0;
  if (terms.length - phrases.flat().length < R.FEWEST_AROUND_PASTED_QUOTES) return false;
  if (!every(R.PHRASE, text).some(([, quoted]) => quoted.includes(" "))) return true;
  return !inAll(await Promise.all(phrases.map((phrase) => mayHold(index, phrase)))).length;
}

async function isMeant(index, { name, span, text, isSpaced, isNegated }, whole) {
  const canMatch = ["in", "after", "before"].includes(name) || (await index.having([span])).size > 0;
  const terms = queryTerms(isSpaced ? whole : text);
  if (isSpaced && isError(whole) && name !== "in") return false;
  if (isSpaced) return canMatch && !(terms.length > R.SHORTEST_LINE && (await mayHold(index, terms)).size);
  const isSure = canMatch || isNegated || ["kind", "status"].includes(name);
  return isSure || terms.length < 2 || !(await mayHold(index, terms)).size;
}

async function mayHold(index, phrase) {
  if (phrase.length === 1) {
    const terms = R.UNSPACED.test(phrase[0]) ? await index.startingWith(phrase[0]) : phrase;
    return new Set((await Promise.all(terms.map((term) => index.weights(term)))).flat().map(([ref]) => ref));
  }
  const pairs = pairHashes(phrase).slice(0, R.MOST_PAIRS);
  return new Set(inAll(await Promise.all(pairs.map((pair) => index.withPair(pair)))));
}

/** Drops the entries whose text does not hold the phrases. That takes a download, so it stops once a page is full. */
async function holding(index, ranked, phrases, limit) {
  const spaced = (terms) => ` ${terms.join(" ")} `;
  const long = phrases.filter((phrase) => phrase.length > 1).map(spaced);
  const holds = async (ref) => {
    const { heading, parts } = await index.row(ref);
    const body = parts.map(([anchor, title, text], n) => (heading && anchor !== parts[n - 1]?.[0] ? `${title}\n${text}` : text)).join("\n");
    const text = [heading, body].map((each) => spaced(queryTerms(each))).join("\n");
    return long.every((phrase) => text.includes(phrase)) ? ref : [];
  };
  if (!long.length) return { refs: ranked };
  const [refs, waiting] = [[], [...ranked]];
  while (waiting.length && (refs.length <= limit || waiting.length <= CHECKED_AT_ONCE)) {
    refs.push(...(await Promise.all(waiting.splice(0, CHECKED_AT_ONCE).map(holds))).flat());
  }
  return { refs: [...refs, ...waiting], isEstimate: waiting.length > 0 };
}

async function score(index, query, matches, found) {
  const [scores, inHeading] = [new Map(found.map((ref) => [ref, 0])), new Map()];
  const add = (sums, ref, amount) => sums.set(ref, (sums.get(ref) ?? 0) + amount);
  for (const match of matches) {
    for (const [ref, amount] of match.scores) add(scores, ref, amount);
    for (const [ref, closeness] of match.inHeading) add(inHeading, ref, closeness * match.rarity);
  }
  const whole = matches.reduce((sum, match) => sum + (match.scores.size ? match.rarity : 0), 0);
  for (const [ref, held] of inHeading) add(scores, ref, Math.floor(R.TITLE_BONUS * held * (held / whole) * (held / whole)));

  const byTyped = new Map(matches.map((match) => [match.word.term, match]));
  const terms = query.terms.map((term) => byTyped.get(term)?.term ?? term);
  const all = pairHashes(terms).map((pair, n) => [pair, query.terms.slice(n, n + 2)]);
  const pairs = all.filter((_, n) => n < R.MOST_PAIRS || n >= all.length - R.MOST_PAIRS);
  const holders = await Promise.all(pairs.map(([pair]) => index.withPair(pair)));
  const forRun = query.words.some((word) => word.isPasted) ? R.PASTED_RUN_BONUS : R.RUN_BONUS;
  let runs = new Map();
  for (const [n, [pair, both]] of pairs.entries()) {
    runs = new Map([...holders[n]].map((ref) => [ref, (runs.get(ref) ?? 0) + 1]));
    if (pairs.findIndex(([other]) => other === pair) < n) continue;
    const rarities = both.flatMap((term) => byTyped.get(term)?.rarity ?? []);
    const bonus = rarities.length && Math.floor((rarities.length === 2 ? R.PAIR_BONUS : R.HALF_PAIR_BONUS) * Math.min(...rarities));
    for (const [ref, run] of runs) add(scores, ref, bonus + forRun * (run >= R.SHORTEST_RUN));
  }
  return [scores, terms.length >= R.SHORTEST_LINE ? inAll(holders) : []];
}
