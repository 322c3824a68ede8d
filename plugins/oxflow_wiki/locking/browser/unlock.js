
// The unlock page takes a key from the link, the field or the store, starts the worker, and loads the address again.

const RELOADS = "oxflow-reloads";
const form = document.querySelector("form");
const field = form.querySelector("#key");

function show(state) {
  for (const part of document.querySelectorAll("[data-states]")) {
    part.hidden = !part.dataset.states.split(" ").includes(state);
  }
  document.querySelector("h1").textContent = state === "missing" ? "Page not found" : "This site is locked";
  field.ariaInvalid = String(state === "wrong" || state === "malformed");
  if (!form.hidden) field.select();
}

function takeKeyFromLink() {
  const [written, key] = location.hash.match(KEY_IN_LINK) ?? [];
  if (!written) return undefined;
  const rest = location.hash.replace(written, "").replace(/^&/, "#");
  history.replaceState(null, "", location.href.split("#")[0] + rest);
  return key;
}

async function startWorker(root) {
  const registration = await navigator.serviceWorker.register(root + WORKER);
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (worker.state !== "activated") {
    if (worker.state === "redundant") throw new DOMException("The worker did not start.");
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
}

/** A browser that is told to bypass workers comes back here each time, and must not go round for ever. */
function isLooping() {
  const recent = JSON.parse(sessionStorage[RELOADS] ?? "[]").filter((time) => Date.now() - time < 10_000);
  sessionStorage[RELOADS] = JSON.stringify([...recent, Date.now()]);
  return recent.length >= 5;
}

/** The innermost site around this address. A host has one 404 page, even if it holds several sites. */
async function siteAround() {
  const { root } = document.documentElement.dataset; // From the worker, which spares the host these addresses.
  if (root) return { root, kind: "locked" };
  for (let folder = new URL(".", location); ; folder = new URL("..", folder)) {
    const kind = await siteIn(folder);
    if (kind || folder.pathname === "/") return { root: folder.href, kind };
  }
}

/** Returns the state to show. `text` is what the reader gave, if anything. */
async function unlock(text) {
  const { root, kind } = await siteAround();
  if (kind === "open") {
    document.title = "Not found";
    document.querySelector("#home").href = root;
    return "missing";
  }
  if (!isSecureContext) return "insecure";
  if (!navigator.serviceWorker || !window.DecompressionStream) return "unsupported";
  if (!kind) return "offline";
  form.username.value = root.replace(/^\w+:\/\//, ""); // A password manager keeps one key for each site.
  const stored = await keyStore("get", root);
  const given = text === undefined ? null : await deriveKeys(text);

  if (await currentBuild(root, given)) await keyStore("put", given, root);
  else if (!(await currentBuild(root, stored))) {
    forgetReading();
    if (text !== undefined) return given ? "wrong" : "malformed";
    return stored ? "replaced" : localStorage[CLOSED] ? "closed" : "locked";
  }
  await startWorker(root);
  if (text === undefined && isLooping()) return "unsupported";
  location.reload();
  return "busy";
}

async function attempt(text) {
  const failure = (error) => (error instanceof Damaged ? "damaged" : error instanceof TypeError ? "offline" : "unsupported");
  show(await unlock(text).catch(failure));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(field.value);
});
addEventListener("hashchange", () => KEY_IN_LINK.test(location.hash) && attempt(takeKeyFromLink()));
attempt(takeKeyFromLink());
