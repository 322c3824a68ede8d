// Cuts a query into terms, by the rules of `oxflow_brain/queries/search/words.py`.

import { el } from "../dom.js";
import { LONGEST, TWO_TYPOS_FROM, UNSPACED, WORD } from "./rules.js";

const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

export const every = (pattern, text) => [...text.matchAll(new RegExp(pattern, "gu"))];

/** Lower case without accents, and a space for whatever is no part of a word. */
export function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[^\p{L}\p{N}\p{M}.]|[\ue000-\uffff]/gu, " ")
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

export function queryTerms(text) {
  return every(WORD, fold(text)).flatMap(([word]) =>
    UNSPACED.test(word) ? pairs([...word]) : [...word.replace(/^0+(?=[0-9])/, "")].slice(0, LONGEST).join(""),
  );
}

const pairs = (run) => (run.length === 1 ? run : run.slice(1).map((second, i) => run[i] + second));

let lunrLoaded;

/** lunr.js is a classic script, which a module cannot import. */
export function loadLunr(root) {
  lunrLoaded ??= new Promise((resolve, reject) => {
    const load = () => resolve(mended(window.lunr));
    const error = () => {
      lunrLoaded = null;
      reject(new Error("lunr.js could not be loaded"));
    };
    document.body.append(el("script", { src: new URL("assets/oxflow/lunr.js", root), load, error }));
  });
  return lunrLoaded;
}

/** lunr 2.3.9 names a node by its labels and ids run together, so among terms with digits it takes one for another. */
function mended(lunr) {
  lunr.TokenSet.prototype.toString = function () {
    const edges = Object.keys(this.edges).sort();
    return this._str ?? [this.final, ...edges.map((label) => label + this.edges[label].id)].join(" ");
  };
  return lunr;
}

// What follows needs lunr.js to have been loaded.
export const isCommon = (term) => /^[a-z]$/.test(term) || !lunr.stopWordFilter(new lunr.Token(term));

export const stem = (term) => (/^[a-z]+$/.test(term) ? `${lunr.stemmer(new lunr.Token(term))}`.replace(/y$/, "i") : term);

export const mostTypos = (text) => 1 + ([...text].length >= TWO_TYPOS_FROM);

export function nearest(text, names) {
  for (let typos = 1; typos <= mostTypos(text); typos++) {
    const near = lunr.TokenSet.fromFuzzyString(text, typos);
    const found = names.filter((name) => lunr.TokenSet.fromString(name).intersect(near).toArray().length);
    if (found.length) return found;
  }
  return [];
}

/** The first 24 bits of the CRC-32 of each term joined to the next. */
export const pairHashes = (terms) => terms.slice(1).map((second, i) => crc32(terms[i] + second) >>> 8);

function crc32(text) {
  let sum = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum;
}
