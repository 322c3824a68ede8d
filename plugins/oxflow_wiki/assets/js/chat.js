// Opens a compressed chat mirror in a frame that may run no script, send no form and load nothing from elsewhere.

import { el } from "./dom.js";

const PRELUDE = `<!doctype html><base href="about:srcdoc"><meta http-equiv="x-dns-prefetch-control" content="off">`;

async function unpacked(response) {
  const blob = await response.blob();
  const [first, second] = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
  const isPacked = first === 0x1f && second === 0x8b; // Some hosts have the browser unpack a `.gz` file.
  return new Response(isPacked ? blob.stream().pipeThrough(new DecompressionStream("gzip")) : blob).text();
}

const note = document.getElementById("elsewhere");
note.hidden = true;
const response = await fetch("chat.html.gz").catch(() => null);
if (response?.ok) {
  note.replaceWith(el("iframe", { title: "Full chat", sandbox: "", srcdoc: PRELUDE + (await unpacked(response)) }));
} else {
  note.hidden = false;
}
