// Finds the terms that one word stands for, and scores them, as `oxflow_brain/queries/search/matching.py` does.

import * as R from "./rules.js";
import { isCommon, mostTypos, nearest, stem } from "./words.js";

/** Of several Sets or Maps, the keys that all have. */
export const inAll = ([first = [], ...rest]) => [...first.keys()].filter((key) => rest.every((each) => each.has(key)));

export async function matchWords(index, words) {
  const matches = await Promise.all(words.map((word) => matchWord(index, word, word.term)));
  if (matches.length > R.MOST_WORDS) {
    const rarest = matches.toSorted((a, b) => !a.scores.size - !b.scores.size || b.rarity - a.rarity).slice(0, R.MOST_WORDS);
    return matches.filter((each) => rarest.includes(each));
  }
  const withTheOthers = inAll(matches.map(({ scores }) => scores).filter((scores) => scores.size));
  const shared = ({ scores }) => withTheOthers.filter((ref) => scores.has(ref)).length;
  const corrected = async (typed) => {
    const { isQuoted, isFiller, isPasted } = typed.word;
    const terms = typed.scores.size || isQuoted || isFiller || isPasted ? [] : await corrections(index, typed.term);
    const guesses = await Promise.all(terms.map((term) => matchWord(index, { ...typed.word, prefix: null }, term)));
    return guesses.sort((a, b) => shared(b) - shared(a) || b.scores.size - a.scores.size)[0] ?? typed;
  };
  return Promise.all(matches.map(corrected));
}

export async function matchWord(index, word, term) {
  const [completions, otherForms] = await Promise.all([
    word.prefix ? index.startingWith(word.prefix) : [],
    word.isQuoted ? [] : forms(index, term),
  ]);
  const terms = new Map([
    ...completions.map((each) => [each, R.COMPLETION]),
    ...otherForms.map((each) => [each, R.OTHER_FORM]),
    [term, R.EXACT],
  ]);
  const [closest, inSummary, inHeading, times] = [new Map(), new Map(), new Map(), new Map()];
  for (const [each, closeness] of [...terms].sort((a, b) => a[1] - b[1])) {
    for (const [ref, weight] of await index.weights(each)) {
      closest.set(ref, closeness);
      times.set(ref, (times.get(ref) ?? 0) + (weight & R.MOST_COUNTED) * (closeness === R.COMPLETION ? 0.25 : 1));
      if (weight & R.IN_SUMMARY) inSummary.set(ref, closeness);
      if (weight & R.IN_HEADING) inHeading.set(ref, closeness);
    }
  }
  const holders = [...closest.values()].filter((closeness) => closeness > R.COMPLETION).length || closest.size;
  const plainly = 1 + Math.floor(10_000 * Math.log(1 + (index.size - holders + 0.5) / (holders + 0.5)));
  const rarity = word.isFiller ? 1 + Math.floor(plainly * R.FILLER_SHARE) : plainly;
  const scores = new Map();
  for (const [ref, closeness] of closest) {
    const text = (closeness * (R.K1 + 1) * times.get(ref)) / (times.get(ref) + index.damping[ref.at(-1)]);
    const bonus = R.SUMMARY_BONUS * (inSummary.get(ref) ?? 0) + R.HEADING_BONUS * (inHeading.get(ref) ?? 0);
    scores.set(ref, Math.floor(rarity * (text + bonus)));
  }
  return { word, term, terms, forms: [term, ...otherForms], rarity, scores, inHeading };
}

async function forms(index, term) {
  const root = stem(term);
  if ([...root].length < 2) return [];
  const other = { i: "y", e: "i", l: "i" }[root.at(-1)];
  const starts = other ? [root, root.slice(0, -1) + other] : [root];
  return (await Promise.all(starts.map((start) => index.startingWith(start)))).flat().filter((t) => stem(t) === root);
}

async function corrections(index, term) {
  const letters = [...term];
  const { length } = letters;
  if (length < R.SHORTEST_TYPO || length > R.LONGEST_TYPO || /\P{L}/u.test(term) || R.UNSPACED.test(term)) return [];
  const words = await index.wordsOfLength(length - mostTypos(term), length + mostTypos(term));
  const found = nearest(term, words.filter((word) => !isCommon(word))).sort();
  return found.sort((a, b) => b.startsWith(letters[0]) - a.startsWith(letters[0])).slice(0, R.MOST_GUESSES);
}
