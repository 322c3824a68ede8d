// Looks up in the site's shards what `oxflow_brain/queries/search/index.py` looks up in memory.

import { dataset, past } from "../shards.js";
import { asksForChats } from "./query.js";
import { search } from "./ranking.js";
import { DIGITS } from "./rules.js";
import { loadLunr } from "./words.js";

/** Gives a function that resolves to a query's first `limit` results, or to null where the text asks for nothing. */
export function openSearch(root) {
  const terms = async (json) => (await loadLunr(root)).Index.load(json);
  const [records, chats] = ["records", "chats"].map((name) => dataset(new URL(`search/${name}/`, root), { terms }));
  return async (text, limit) => {
    if (!text.trim()) return null;
    const ask = async (tables, facts) => {
      await loadLunr(root);
      return search({ ...facts, ...lookUps(tables) }, text, limit);
    };
    return records((tables, facts) => (facts.hasChats && asksForChats(text) ? chats(ask) : ask(tables, facts)));
  };
}

const lookUps = ({ terms, pairs, spellings, facets, results }) => ({
  async startingWith(prefix) {
    const shards = await terms.covering(prefix, past(prefix));
    return shards.flatMap((shard) => Object.keys(shard.invertedIndex)).filter((term) => term.startsWith(prefix));
  },

  /** Pairs of a ref and the term's weight there. A lunr document stands for all the entries with one weight. */
  async weights(term) {
    const [shard] = await terms.covering(term);
    const groups = shard?.query((query) => query.term(term, { usePipeline: false })) ?? [];
    return groups.flatMap(({ score, matchData }) => listed(matchData.metadata[term].text.entries).map((ref) => [ref, score]));
  },

  /** The entries that have this hash of two words. */
  async withPair(pair) {
    const bucket = (await pairs.get(pair >> 12)) ?? "";
    const rest = DIGITS[(pair >> 6) & 63] + DIGITS[pair & 63];
    return new Set(bucket.split(" ").flatMap((item) => (item.startsWith(rest) ? item.slice(2) : [])));
  },

  async having(spans) {
    const lists = await Promise.all(spans.map(([low, high]) => facets.between(low, high)));
    return new Set(listed(lists.flat()));
  },

  wordsOfLength: async (least, most) => listed(await spellings.between(least, most + 1)),
  row: results.get,
});

const listed = (texts) => texts.flatMap((text) => text.split(" "));
