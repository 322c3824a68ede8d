// Opens a compressed chat mirror in a frame that may run no script, send no form and load nothing from elsewhere.

import { el } from "./dom.js";

const PRELUDE = `<!doctype html><base href="about:srcdoc"><meta http-equiv="x-dns-prefetch-control" content="off">`;

// A search result gives `#<message>?mark=<words>`. A fragment is not sent to the host.
const [messageId, query] = location.hash.slice(1).split("?");
const marked = new URLSearchParams(query).get("mark")?.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
const NEAR = 200;

// For the mirrors of earlier releases and of other tools, which have only light colours and a desktop's width.
const FITTING = `<style>
  * { box-sizing: border-box; min-width: 0 !important; max-width: 100%; overflow-wrap: anywhere }
  pre { white-space: pre-wrap }
  @media (max-width: 40em) { body, .message { margin-inline: 0 !important } }
  @media (prefers-color-scheme: dark) { html { background: white; filter: invert(0.9) hue-rotate(180deg) } }
</style>`;

/** The scheme that the reader chose with the site's switch. The frame's content follows its parent's. */
function followTheSwitch() {
  const isOurs = (key) => key.endsWith(".__palette") && location.pathname.startsWith(key.slice(0, -".__palette".length));
  const { color } = JSON.parse(localStorage.getItem(Object.keys(localStorage).filter(isOurs).sort().pop())) ?? {};
  if (color?.scheme && color.media !== "(prefers-color-scheme)") {
    document.documentElement.style.colorScheme = color.scheme === "slate" ? "dark" : "light";
  }
}

async function unpacked(response) {
  const blob = await response.blob();
  const [first, second] = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
  const isPacked = first === 0x1f && second === 0x8b; // Some hosts have the browser unpack a `.gz` file.
  return new Response(isPacked ? blob.stream().pipeThrough(new DecompressionStream("gzip")) : blob).text();
}

/** The frame may not load another page, so a web link opens in a new tab. Any other link would lead nowhere. */
function withWorkingLinks(html) {
  const chat = new DOMParser().parseFromString(html, "text/html");
  for (const link of chat.querySelectorAll("a, area")) {
    const address = link.getAttribute("href") ?? "";
    const isWeb = /^https?:\/\//i.test(address);
    link.setAttribute("target", isWeb ? "_blank" : "_self");
    link.setAttribute("rel", "noopener noreferrer");
    if (!isWeb && !address.startsWith("#")) link.removeAttribute("href");
  }
  const hasSchemes = [...chat.querySelectorAll("style")].some((sheet) => sheet.textContent.includes("color-scheme: light dark"));
  if (!hasSchemes) chat.head.insertAdjacentHTML("beforeend", FITTING);
  const message = chat.getElementById(messageId);
  pointAt(message);
  ((marked.length && mark(message ?? chat.body)) || message)?.prepend(el("span", { id: "ox-found", style: "scroll-margin: 6em" }));
  return PRELUDE + chat.documentElement.outerHTML;
}

/** Marks the message that a search result names. */
function pointAt(message) {
  message?.setAttribute("style", "outline: 2px solid Highlight; scroll-margin: 1em");
  for (const folded of message?.querySelectorAll("details") ?? []) folded.open = true;
}

/** Marks the words, and gives the mark from which the most of them follow closely. */
function mark(message) {
  const words = new RegExp(`(${marked.toSorted((a, b) => b.length - a.length).join("|")})`, "iu");
  const [texts, walker] = [[], document.createTreeWalker(message, NodeFilter.SHOW_TEXT)];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("summary, style")) texts.push(walker.currentNode);
  const marks = [];
  let place = 0;
  for (const text of texts) {
    const pieces = text.data.split(words).map((piece, n) => {
      place += piece.length;
      if (n % 2) marks.push({ place, word: piece.toLowerCase(), element: el("mark", {}, piece) });
      return n % 2 ? marks.at(-1).element : piece;
    });
    text.replaceWith(...pieces);
  }
  const near = ({ place }, n) => new Set(marks.slice(n, n + NEAR).flatMap((m) => (m.place < place + NEAR ? m.word : []))).size;
  const counts = marks.map(near);
  return marks[counts.indexOf(counts.reduce((a, b) => Math.max(a, b), 0))]?.element;
}

try {
  followTheSwitch();
} catch {} // A browser may refuse storage.
const note = document.getElementById("elsewhere");
note.hidden = true;
const response = await fetch("chat.html.gz", { cache: "no-cache" }).catch(() => null);
if (response?.ok) {
  const srcdoc = withWorkingLinks(await unpacked(response));
  const frame = el("iframe", { title: "Full chat", sandbox: "allow-popups allow-popups-to-escape-sandbox", srcdoc });
  // No script may scroll the frame, but its parent may send it to a fragment, as a link within the chat does.
  const scroll = () => frame.contentWindow.location.replace("about:srcdoc#ox-found");
  if (location.hash) frame.addEventListener("load", scroll, { once: true });
  note.replaceWith(frame);
} else {
  note.hidden = false;
}
