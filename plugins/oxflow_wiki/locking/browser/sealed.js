// oxflow locked site. This part is in the unlock page, the worker and the padlock: it keeps keys, and opens sealed files.

const MARK = "// oxflow locked site";
const WORKER = "oxflow-worker.js";
const KEY_IN_LINK = /[#&?]key=([^#&]*)/;
const isFailure = ({ status }) => status >= 500 || status === 429;
const bytesOf = (text) => new TextEncoder().encode(text);

/** Its value in `localStorage` changes each time that someone presses the padlock. */
const CLOSED = "oxflow-closed";

class Damaged extends Error {}

/** The keys for names and contents, which no script can read back. Null if `text` holds no site key. */
async function deriveKeys(text) {
  const hex = text.match(/oxflow_([0-9a-f]{64})/)?.[1];
  if (!hex) return null;
  const secret = Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
  const master = await crypto.subtle.importKey("raw", secret, "HKDF", false, ["deriveKey"]);
  const derive = (use, algorithm, usage) => {
    const how = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: bytesOf(`oxflow 1 ${use}`) };
    return crypto.subtle.deriveKey(how, master, { ...algorithm, length: 256 }, false, [usage]);
  };
  return {
    names: await derive("names", { name: "HMAC", hash: "SHA-256" }, "sign"),
    contents: await derive("contents", { name: "AES-GCM" }, "decrypt"),
  };
}

/** Calls one method of the store that holds each site's keys under the site's address. */
function keyStore(method, ...args) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("oxflow-keys");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("keys", method === "get" ? "readonly" : "readwrite");
      const request = transaction.objectStore("keys")[method](...args);
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** The file at `path` as `{ type, body }`, or null if the site has none under these keys. */
async function unseal(root, keys, path, build) {
  const digest = new Uint8Array(await crypto.subtle.sign("HMAC", keys.names, bytesOf(path)), 0, 16);
  const address = `${root}sealed/${Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  // The browser's cache may serve a file only within the build that it came from.
  const response = await (build ? fetch(`${address}?${build}`) : fetch(address, { cache: "no-cache" }));
  if (isFailure(response)) throw new TypeError(`The host answered ${response.status}.`);
  if (!response.ok || response.headers.get("Content-Type")?.startsWith("text/html")) return null;

  const sealed = new Uint8Array(await response.arrayBuffer());
  const how = { name: "AES-GCM", iv: sealed.subarray(0, 12), additionalData: bytesOf(path) };
  const packed = await crypto.subtle.decrypt(how, keys.contents, sealed.subarray(12)).catch(() => {
    throw new Damaged("This file was changed after the site was locked, so it is not shown.");
  });
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const data = new Uint8Array(await new Response(stream).arrayBuffer());
  const newline = data.indexOf(10);
  return { type: new TextDecoder().decode(data.subarray(0, newline)), body: data.subarray(newline + 1) };
}

/** The id of the build that is deployed now. Null if it is not locked with these keys. */
async function currentBuild(root, keys) {
  const file = keys && (await unseal(root, keys, ".build"));
  return file ? new TextDecoder().decode(file.body) : null;
}

/** Whether the top of a site is in `folder`: "locked", "open", or null if there is none. */
async function siteIn(folder) {
  const text = async (name) => {
    const response = await fetch(new URL(name, folder), { cache: "no-cache" });
    if (isFailure(response)) throw new TypeError(`The host answered ${response.status}.`);
    return response.ok ? response.text() : "";
  };
  if ((await text(WORKER)).startsWith(MARK)) return "locked";
  const notFound = await text("404.html");
  return notFound && !notFound.includes(MARK) ? "open" : null; // Some hosts answer any path with the unlock page.
}

/** Pages note the reader's place under their address, which may hold a search, and Material notes the labels of tabs. */
function forgetReading() {
  for (const storage of [sessionStorage, localStorage]) {
    for (const name of Object.keys(storage)) if (/^oxflow:|\.__tabs$/.test(name)) storage.removeItem(name);
  }
}
