// Reads the sorted tables that `shards.py` cut into files, and fetches only the files that a look-up needs.

/**
 * Gives a function that resolves to `work(tables, facts)`, with the tables of the latest build in a folder.
 * If that fails because a newer build has replaced them meanwhile, it is run again with that one.
 * `readers` may give, by table, what turns a shard's JSON into the shard. By default that is a Map of its rows.
 */
export function dataset(folder, readers = {}) {
  const files = new Map();
  // The one file that keeps its name from build to build, so the host is always asked whether it has changed.
  const latestIndex = async () => (await get(new URL("index.json", folder), { cache: "no-cache" })).text();

  function file(name, read) {
    if (!files.has(name)) {
      files.set(name, get(new URL(`${name}.json`, folder)).then(async (response) => read(await response.json())));
      files.get(name).catch(() => files.delete(name));
    }
    return files.get(name);
  }

  return async (work) => {
    for (let index = await latestIndex(); ; ) {
      const { tables, ...facts } = JSON.parse(index);
      const opened = Object.entries(tables).map(([name, list]) => [name, table(list, file, readers[name])]);
      try {
        return await work(Object.fromEntries(opened), facts);
      } catch (error) {
        const tried = index;
        index = await latestIndex();
        if (index === tried) throw error;
      }
    }
  };
}

/** `file` resolves to the content of a file, as a function makes it from the JSON. */
function table({ depth, shards }, file, read = (rows) => new Map(rows)) {
  /** The shards that may hold a key from `low` to `high`. */
  async function covering(low, high = low) {
    const fetched = (list, reader) => {
      const wanted = list.filter(([first], n) => first <= high && !(list[n + 1]?.[0] <= low));
      return Promise.all(wanted.map(([, name]) => file(name, reader)));
    };
    return fetched(depth ? (await fetched(shards, (list) => list)).flat() : shards, read);
  }

  /** The values of the keys from `low` up to, but without, `high`. */
  async function between(low, high) {
    const rows = (await covering(low, high)).flatMap((shard) => [...shard]);
    return rows.filter(([key]) => low <= key && key < high).map(([, value]) => value);
  }

  return { covering, between, get: async (key) => (await covering(key))[0]?.get(key) };
}

/** The first text that sorts after all that start with `prefix`. */
export const past = (prefix) => `${prefix}\uffff`;

async function get(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}
