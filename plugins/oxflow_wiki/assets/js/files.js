// The page that says why a source file is as it is, `files/?path=…`.

import { askWith } from "./address.js";
import { day, facts, fullTitle } from "./cards.js";
import { count, el, latestOnly, parts } from "./dom.js";
import { INFERRED, SHORT } from "./search/rules.js";
import { dataset } from "./shards.js";
import { why, withPassages } from "./why.js";

const MOST_PATHS = 8;
const STEP = 30;

export default function mount(page, { root, signal }) {
  const [input, status, answer, start] = parts(page, "input", "[role=status]", ".ox-answer", ".ox-files-start");
  const read = dataset(new URL("files/data/", root));

  const clear = () => answer.replaceChildren();
  const ask = latestOnly((limit = STEP) => read((tables, site) => prepare(tables, site, limit)), status, clear);

  async function prepare(tables, site, limit) {
    const question = input.value.trim();
    const { places, steps, commits, isCommit } = await why(tables, question);
    const rows = await withPassages(tables, steps.slice(0, limit));
    const showMore = async () => {
      await ask(limit + 2 * STEP);
      answer.querySelectorAll(".ox-chain a")[limit]?.focus();
    };
    const more = el("button", { class: "ox-button", click: showMore }, `Show more of the ${steps.length} records`);
    return () => {
      start.hidden = Boolean(question);
      status.textContent = places.size || isCommit
        ? `${count(steps.length, "record")} behind ${isCommit ? "this commit" : count(places.size, "file")}`
        : question && `No record names ${question}. Try its base name, or the folder that holds it.`;
      const rest = steps.length > limit ? [more] : [];
      answer.replaceChildren(pathList(places, site), ...groups(rows), ...rest, ...commitList(commits, site, isCommit));
    };
  }

  function pathList(places, { code, severalRepos }) {
    const codeLink = (path, repo) => {
      const href = code[repo].replace(/PATH$/, () => path.split("/").map(encodeURIComponent).join("/"));
      return el("a", { href, "aria-label": `${path} in the code repo ${repo}`.trim() }, `${repo || "code"} ↗`);
    };
    const item = ([path, repos]) => {
      const named = severalRepos ? [...repos].filter(Boolean).sort() : [];
      const links = (named.length ? named : [""]).filter((repo) => code[repo]).map((repo) => codeLink(path, repo));
      return el("li", {}, el("a", { href: new URL(`files/?${new URLSearchParams({ path })}`, root) }, el("code", {}, path)), links);
    };
    const rest = places.size - MOST_PATHS;
    const items = [...places].slice(0, MOST_PATHS).map(item);
    return el("ul", { class: "ox-paths" }, items, rest > 0 && el("li", {}, `and ${rest.toLocaleString("en")} more`));
  }

  function commitList(commits, { severalRepos }, isCommit) {
    const row = ({ hash, subject, author, date, repo, url }) =>
      el(
        "li",
        { class: "ox-row" },
        el("span", {}, url ? el("a", { href: url }, el("code", {}, hash.slice(0, SHORT))) : el("code", {}, hash.slice(0, SHORT)), ` ${subject}`),
        el("span", { class: "ox-row-facts" }, severalRepos && el("span", {}, repo), el("span", {}, author), day(date)),
      );
    const list = el("ol", { class: "ox-rows ox-commits" }, commits.map(row));
    return commits.length ? [el("h2", {}, isCommit ? "Commit" : "Latest commits that belong to a record"), list] : [];
  }

  function groups(rows) {
    const step = ({ card, reason, quotes }) =>
      el(
        "li",
        { class: "ox-row", "data-kind": card.kind },
        el("span", { class: "ox-row-title" }, el("a", { href: new URL(card.url + (quotes[0]?.[0] ? `#${quotes[0][0]}` : ""), root) }, fullTitle(card))),
        facts(card),
        quotes.map(([, text]) => el("p", { class: "ox-passage" }, text)),
        el("p", { class: "ox-reason" }, reason),
      );
    return [...new Set(rows.map((row) => row.group))].flatMap((group) => [
      el("h2", {}, group),
      ...(group === INFERRED ? [el("p", { class: "ox-muted" }, "These do not name the file. A commit or another record leads to them.")] : []),
      el("ol", { class: "ox-chain" }, rows.filter((row) => row.group === group).map(step)),
    ]);
  }

  askWith(input, ask, signal, () => Math.max(answer.querySelectorAll(".ox-chain > li").length, STEP));
}
