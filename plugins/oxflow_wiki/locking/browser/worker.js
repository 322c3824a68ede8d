
// The service worker answers each request in the site from a sealed file.

const root = registration.scope;
const PLAIN = /^sealed\/[0-9a-f]{32}$|(^|\/)oxflow-worker\.js$/;
const BUTTON = `<script type="module" src="${root}oxflow-lock.js"></script>`;
const STYLE = `<meta name="viewport" content="width=device-width"><style>:root { color-scheme: light dark }
  body { display: grid; grid-template-rows: auto 1fr; min-height: 100dvh; margin: 0; font: 1rem/1.5 system-ui, sans-serif }
  nav { display: flex; gap: 1rem; align-items: center; padding: 0.5rem 1rem; border-bottom: 1px solid #8885 }
  b { flex: 1; overflow-wrap: anywhere } button { width: 2rem; padding: 0.2rem; border: 0; background: none; cursor: pointer }
  pre, p { margin: 1rem; white-space: pre-wrap; overflow-wrap: anywhere } iframe { width: 100%; height: 100%; border: 0 }
  img, video { max-width: 100%; margin: auto } img { background: #fff }</style>`;
const escaped = (text) => text.replace(/[&<"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** The id of the build that is being read. Each new page asks again. */
let build;

async function answer(request, url, path) {
  const isPage = request.mode === "navigate";
  // The unlock page takes the key out of the address. It also replaces a key that is out of date.
  if (isPage && KEY_IN_LINK.test(url.hash)) return withoutKey(request, path);
  const keys = await keyStore("get", root); // Never kept, since the padlock of any site may have taken them.
  if (!keys) return withoutKey(request, path);
  if (isPage || !build) (build = currentBuild(root, keys)).catch(() => (build = undefined));

  const isFolder = path === "" || path.endsWith("/");
  const version = isPage || request.cache !== "default" ? null : await build;
  const file = await unseal(root, keys, isFolder ? `${path}index.html` : path, version);
  if (file) return request.destination === "document" ? page(file, path) : part(file, request.headers.get("Range"));
  if (!(await currentBuild(root, keys))) return withoutKey(request, path);
  if (!isFolder && (await unseal(root, keys, `${path}/index.html`))) {
    return Response.redirect(`${url.origin}${url.pathname}/${url.search}`);
  }
  const plain = await fetch(request); // A file that was put beside the sealed ones, or another site.
  const notFound = isPage && plain.status === 404 && !(await isOtherSite(path)) && (await unseal(root, keys, "404.html"));
  return notFound ? page(notFound, path, 404) : plain;
}

/** Another site may lie in a folder of this one, in the clear or under a key of its own. */
const isOtherSite = async (path) => path.includes("/") && siteIn(`${root}${encodeURIComponent(path.split("/")[0])}/`);

/** While the site is locked, the host is not told which address was asked for. */
async function withoutKey(request, path) {
  if ((await isOtherSite(path)) || (await siteIn(root)) !== "locked") {
    return fetch(request, { cache: "no-cache" });
  }
  if (request.mode !== "navigate") return new Response(null, { status: 401 });
  const unlockPage = await (await fetch(root, { cache: "no-cache" })).text();
  return html([unlockPage.replace("<html", () => `<html data-root="${root}"`)]);
}

const html = (parts, status) => new Response(new Blob(parts), { status, headers: { "Content-Type": "text/html; charset=utf-8" } });

/** A tab that showed a bare file would have no script, so the padlock could not close it. It gets a page around it. */
function page({ type, body }, path, status = 200) {
  if (type.startsWith("text/html")) return html([body, BUTTON], status);
  const name = escaped(path.split("/").pop());
  const address = `./${encodeURIComponent(path.split("/").pop())}`;
  const shown =
    (/^image\//.test(type) && `<img src="${address}" alt="${name}">`) ||
    (/^(video|audio)\//.test(type) && `<video src="${address}" controls></video>`) ||
    (/^application\/pdf/.test(type) && `<iframe src="${address}" title="${name}"></iframe>`) ||
    (/^text\/(?!csv)|[/+](json|xml)$/.test(type) && `<pre>${escaped(new TextDecoder().decode(body))}</pre>`);
  if (!shown) return new Response(body, { headers: { "Content-Type": type, "Content-Disposition": "attachment" } });
  const bar = `<nav class="md-header__inner"><b>${name}</b><a href="${address}" download>Download</a></nav>`;
  return html([`<!doctype html><html lang="en"><title>${name}</title>`, STYLE, bar, shown, BUTTON]);
}

/** A video is asked for in ranges. */
function part({ type, body }, range) {
  const [, first, last] = range?.match(/^bytes=(\d+)-(\d*)$/) ?? [];
  if (!first) return new Response(body, { headers: { "Content-Type": type } });
  const bytes = body.subarray(+first, last ? +last + 1 : undefined);
  const covered = `bytes ${first}-${+first + bytes.length - 1}/${body.length}`;
  return new Response(bytes, { status: 206, headers: { "Content-Type": type, "Content-Range": covered } });
}

function refusal(error) {
  const isDamaged = error instanceof Damaged;
  const cause = isDamaged ? error.message : "The site's host is failing, or you are offline. Your key is fine: reload in a moment.";
  return html([`<!doctype html><html lang="en"><title>Not shown</title>${STYLE}<p>${cause}</p>`], isDamaged ? 502 : 503);
}

function pathOf(url) {
  const path = url.pathname.slice(new URL(root).pathname.length);
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

addEventListener("install", () => skipWaiting());
addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (event.request.method !== "GET" || !url.href.startsWith(root) || PLAIN.test(pathOf(url))) return;
  event.respondWith(answer(event.request, url, pathOf(url)).catch(refusal));
});
