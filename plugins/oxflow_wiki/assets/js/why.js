// Answers "why is this file as it is?" from the site's shards, as `oxflow_brain/queries/files.py` does from memory.

import * as R from "./search/rules.js";
import { past } from "./shards.js";

const QUOTES = /^["'`“”‘’\s]+|["'`“”‘’\s]+$/g;

const plain = (path) => path.normalize("NFC").toLowerCase().replaceAll("\\", "/");
const names = (path) => plain(path).split("/").filter((name) => !["", ".", ".."].includes(name));
const slashed = (parts) => `/${parts.join("/")}/`;
const byNumber = ([a], [b]) => a - b;
const byDistance = (a, b) => a.distance - b.distance;

/** The paths that a question matches, each with its repos; the steps of its answer; and its commits. */
export async function why(tables, question) {
  const { text, isOurs } = parse(question);
  const [, bare, hash = bare] = R.COMMIT.exec(text) ?? [];
  const ofCommit = hash && (await behindCommit(tables, hash));
  if (ofCommit?.commits.length) return ofCommit;

  const known = (await tables.names.get(names(text).at(-1) ?? "")) ?? [];
  const places = byPath(matching(text, known.filter(([, repo]) => isOurs(repo))));
  const files = await Promise.all(
    [...places.keys()].map(async (path) => {
      const [named, commits] = await tables.mentions.get(path);
      return { path, named, latest: commits.flatMap(([number, repo]) => (isOurs(repo) ? number : [])) };
    }),
  );
  const recent = files.toSorted((a, b) => (b.latest[0] ?? -1) - (a.latest[0] ?? -1)).slice(0, R.FILES_WITH_COMMITS);
  const committed = await Promise.all(
    recent.map(async ({ path }) => ({ path, named: (await tables.committed.get(path)) ?? [] })),
  );
  const mentions = [...files, ...committed].flatMap(({ path, named }) =>
    named.flatMap(([number, distance, verb, repo]) => (isOurs(repo) ? { number, distance, path, ending: `${verb} ${path}` } : [])),
  );
  const last = [...new Set(files.flatMap(({ latest }) => latest))].sort((a, b) => b - a).slice(0, R.MOST_COMMITS);
  return { places, steps: await stepsFrom(tables, mentions), commits: await numbered(tables, last) };
}

async function behindCommit(tables, hash) {
  const short = hash.slice(0, R.SHORT);
  const alike = await numbered(tables, await tables.hashes.between(short, past(short)));
  const commits = alike.filter((commit) => commit.hash.startsWith(hash) || hash.startsWith(commit.hash));
  const ties = commits.flatMap((commit) => commit.ties);
  const own = ties.map(([number, how]) => ({ number, distance: 0, reason: `${how} commit ${short}`, group: "Behind the commit" }));
  const starts = ties.flatMap(([number, , isMention]) => (isMention ? [] : { number, distance: 1, ending: `has commit ${short}` }));
  const steps = [...firstOfEach([...own, ...(await stepsFrom(tables, starts))], "number").values()];
  return { places: new Map(), steps, commits, isCommit: true };
}

const numbered = (tables, numbers) => Promise.all(numbers.map(tables.commits.get));

/** Each step with its record's card, its heading, and the passages that answer. */
export function withPassages(tables, steps) {
  return Promise.all(
    steps.map(async ({ number, distance, reason, path = "", group }) => {
      const [card, reasons, remarks] = await tables.subjects.get(number);
      return { card, reason, group: group ?? (distance ? R.INFERRED : card.group), quotes: quotes(reasons, remarks, path) };
    }),
  );
}

async function stepsFrom(tables, mentions) {
  const nearest = [...firstOfEach(mentions.sort(byDistance), "number")].sort(byNumber);
  const trails = await Promise.all(
    nearest.map(async ([start, { distance: before, ending, path }]) => {
      const leads = await tables.trails.get(start);
      return leads.map(([number, distance, reason]) => ({
        number,
        path,
        distance: before + distance,
        reason: reason ? `${reason} ${ending}` : ending[0].toUpperCase() + ending.slice(1),
      }));
    }),
  );
  const steps = [...firstOfEach(trails.flat().sort(byDistance), "number").values()];
  return steps.sort((a, b) => Math.sign(a.distance) - Math.sign(b.distance) || a.number - b.number);
}

function quotes(reasons, remarks, path) {
  const name = plain(path).split("/").at(-1);
  for (const words of name ? [[name], name.split(".")[0].match(new RegExp(R.CLUE, "g")) ?? []] : []) {
    const held = ([, text]) => words.filter((word) => text.toLowerCase().includes(word)).length;
    const most = Math.max(0, ...[...reasons, ...remarks].map(held));
    if (most) return [...reasons, ...remarks].filter((quote) => held(quote) === most).slice(0, R.MOST_QUOTED);
  }
  return reasons.slice(0, R.MOST_QUOTED);
}

function parse(question) {
  const repo = question.trim().match(R.REPO)?.[1].toLowerCase();
  let path = question.trim().replace(R.REPO, "").replace(/^File "/, "").replace(QUOTES, "");
  // `URLSearchParams` decodes without failing on a stray percent sign.
  const decoded = (text) => new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get("");
  if (!R.COMMIT.test(path.toLowerCase())) path = path.replace(R.ADDRESS, (_, address, hash) => decoded(address) + hash);
  return { text: plain(path.replace(R.LINE, "").replace(QUOTES, "")), isOurs: (name) => !repo || !name || name === repo };
}

function firstOfEach(items, key) {
  const first = new Map();
  for (const item of items) if (!first.has(item[key])) first.set(item[key], item);
  return first;
}

/** Pairs of a path and a repo, as the set of repos of each path, in the order of the paths. */
function byPath(pairs) {
  const places = new Map([...new Set(pairs.map(([path]) => path))].sort().map((path) => [path, new Set()]));
  for (const [path, repo] of pairs) places.get(path).add(repo);
  return places;
}

function matching(text, pairs) {
  const asked = names(text);
  const tails = asked.map((_, start) => slashed(asked.slice(start))).slice(0, R.ABSOLUTE.test(text) ? undefined : 1);
  const where = (test) => pairs.filter(([path]) => test(slashed(names(path))));
  for (const tail of text.includes("/") ? tails : []) {
    const found = where((haystack) => haystack.startsWith(tail));
    if (found.length) return found;
  }
  return where((haystack) => haystack.includes(tails[0]));
}
