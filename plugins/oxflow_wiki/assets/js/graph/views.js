// Chooses what a diagram shows: its columns of keys, and which of their nodes are joined.

const kindOf = (key) => key.split("/", 1)[0];

const RELATIONS = {
  // As the neighbour is to the record in the middle: pointing at it, and pointed at.
  mentions: ["mentions it", "mentioned"],
  part_of: ["part of it", "its epic"],
  worked_on: ["worked on it", "worked on"],
  produced: ["produced it", "produced"],
  validates: ["validated it", "validated"],
  reviews: ["reviewed it", "reviewed"],
  supersedes: ["supersedes it", "superseded"],
  behind: ["from the work on it"],
  authored_by: ["written by them", "its author"],
};

const groups = (keys, limit) =>
  [...new Set(keys.map(kindOf))].map((kind) => ({ kind, limit, keys: keys.filter((key) => kindOf(key) === kind) }));

/** One record between its neighbours: first those that point at it, then those that it points at. */
export function neighbourhood(key, [, incoming, outgoing]) {
  const side = (title, links, direction) =>
    groups(Object.keys(links), 5).map((group) => ({ ...group, title, note: (it) => RELATIONS[links[it]]?.[direction] }));
  const all = [...side("Links here", incoming, 0), ...side("Links to", outgoing, 1)];
  // Nearly all of an epic's links point at it, so the columns are cut by height and not by direction.
  const height = (some) => some.reduce((sum, group) => sum + Math.min(group.keys.length, group.limit + 1), 0);
  const tallest = (cut) => Math.max(height(all.slice(0, cut)), height(all.slice(cut)));
  const byDirection = groups(Object.keys(incoming)).length;
  const cut = tallest(byDirection) <= 8 ? byDirection : [...all.keys()].sort((a, b) => tallest(a) - tallest(b))[0];
  const middle = { groups: groups([key], 1), centre: true };
  return {
    columns: [{ groups: all.slice(0, cut) }, middle, { groups: all.slice(cut) }],
    joined: (a, b) => (a.column === 1) !== (b.column === 1),
  };
}

/** An epic, its stories, the work on them where that is asked for, and the decisions, from left to right. */
export function band(keys, kinds) {
  const linked = (a, b) => b.key in a.incoming || b.key in a.outgoing;
  const present = kinds.filter((kind) => keys.some((key) => kindOf(key) === kind));
  // A column on its own, such as a plain decision log, has no lines to other columns that could crowd it.
  const all = groups(keys, present.length > 1 ? 12 : 50);
  return {
    columns: present.map((kind) => ({ groups: all.filter((group) => group.kind === kind) })),
    joined(a, b, nodes) {
      if (!linked(a, b)) return false;
      if (a.column === b.column) return a.card.kind === "decision";
      // A line past a column is left out where the way already leads through it.
      return !nodes.some((via) => via.column > a.column && via.column < b.column && linked(a, via) && linked(via, b));
    },
  };
}
