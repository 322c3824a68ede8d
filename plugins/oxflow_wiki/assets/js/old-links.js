// Sends a link of the team's old viewer, such as `#/decision/003` or `#/<doc slug>`, to its page.

const plain = (text) => text.toLowerCase().replace(/\.md$/, "").replace(/(^|\/)(adr-?)?0*(?=\d+$)/, "$1");
const dashed = (text) => plain(text).replace(/[^\p{L}\p{N}]+/gu, "-");

function find(records, path) {
  const wanted = plain(path);
  const [kind, ...rest] = wanted.split("/");
  const slug = rest.join("/");
  const rules = [
    (record) => plain(record.key) === wanted,
    (record) => record.source && plain(record.source) === wanted,
    (record) => record.kind === kind && slug && `-${plain(record.id)}-`.includes(`-${slug}-`),
    (record) => record.source && dashed(record.source) === dashed(wanted),
    (record) => record.source && plain(record.source).endsWith(`/${wanted}`),
  ];
  return rules.map((rule) => records.find(rule)).find(Boolean);
}

export default async function follow(root) {
  const [written, anchor] = location.hash.slice(2).split("#");
  const path = new URLSearchParams(`path=${written.replaceAll("+", "%2B")}`).get("path").replace(/\/$/, "");
  if (!path) return;
  const { records } = await (await fetch(`${root}registry.json`)).json();
  const record = find(records, path);
  const elsewhere = `search/?q=${encodeURIComponent(path.replace(/[/-]/g, " "))}`;
  location.replace(root + (record ? record.url + (anchor ? `#${anchor}` : "") : elsewhere));
}
