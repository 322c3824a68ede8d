// Reads a sorted table that `shards.py` cut into files, and fetches only the files that a look-up needs.

export class Shards {
  #folder;
  #read;
  #files = new Map();

  /** `read` turns a shard's JSON into what `covering` gives. By default that is a Map of its rows. */
  constructor(folder, read = (rows) => new Map(rows)) {
    this.#folder = folder;
    this.#read = read;
  }

  /** The shards that may hold a key from `low` to `high`. */
  async covering(low, high = low) {
    const firsts = await this.#file("index");
    const wanted = [...firsts.keys()].filter((n) => firsts[n] <= high && !(firsts[n + 1] <= low));
    return Promise.all(wanted.map((n) => this.#file(n, this.#read)));
  }

  async get(key) {
    const [shard] = await this.covering(key);
    return shard?.get(key);
  }

  /** The values of the keys from `low` up to, but without, `high`. */
  async between(low, high) {
    const rows = (await this.covering(low, high)).flatMap((shard) => [...shard]);
    return rows.filter(([key]) => low <= key && key < high).map(([, value]) => value);
  }

  #file(name, read = (json) => json) {
    if (!this.#files.has(name)) {
      const file = fetchJson(new URL(`${name}.json`, this.#folder)).then(read);
      this.#files.set(name, file);
      file.catch(() => this.#files.delete(name));
    }
    return this.#files.get(name);
  }
}

/** The first text that sorts after all that start with `prefix`. */
export const past = (prefix) => `${prefix}\uffff`;

async function fetchJson(url) {
  // Shards of two builds do not fit together, so the browser must ask whether its copy is current.
  const response = await fetch(url, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.json();
}
