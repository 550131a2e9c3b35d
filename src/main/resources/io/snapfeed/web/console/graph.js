// Lays snapshots out as rows and lanes. It knows nothing of the page.

const SHORTEST_FOLD = 4;

/**
 * @param events the API's graph events, newest first
 * @param refs the table's refs; the ancestry of the one named `trunk` keeps to the first lane
 * @param unfolded ids of snapshots that must have a row of their own
 * @param more whether older events follow on another page
 * @param arriving the snapshot's id at which each branch goes on from the newer pages, by the branch's name
 * @returns `rows`, `edges` and `leaving`, which is the next page's `arriving`. A row has an `event` and a `kind`:
 *   - "snapshot", with a `lane`, its `refs` and its `branch`. The branch's first row is `labelled` unless it has the
 *     ref. One that a rollback left on no branch is `abandoned`. A run of plain appends is one row, with the `folded` events.
 *   - "move", a rollback or a jump, with the row of its `target` if that is on the page.
 *   - "break", where the ancestry is interrupted.
 *   An edge leads from a child's row to its parent's, to the bottom, or to nowhere.
 */
export function layOut(events, { refs, trunk, unfolded, more, arriving }) {
  const nodes = childrenFirst(applyMoves(link(events.flatMap(nodesOf), refs, arriving)));
  nameBranches(nodes, trunk);
  const leaving = linesLeaving(nodes, arriving);
  const rows = fold(nodes, unfolded);
  return { rows, edges: assignLanes(rows, trunk, more), leaving };
}

/** A rollback to a snapshot from before the log's start is a move, and that snapshot's only mention too. */
function nodesOf(event) {
  const node = (kind, more) => ({ kind, event, refs: [], arriving: [], children: [], ...more });
  const isMove = event.type === "ref.updated" && (event.change === "rollback" || (event.change === "jump" && event.base_snapshot_id));
  const snapshot = event.snapshot && node("snapshot", { id: event.snapshot_id, parentId: event.snapshot.parent_snapshot_id });
  if (isMove) return snapshot && event.introduces_snapshot ? [node("move"), snapshot] : [node("move")];
  return [snapshot || node("break")];
}

function link(nodes, refs, arriving) {
  const byId = Map.groupBy(nodes.filter((node) => node.id), (node) => node.id);
  // Where a writer used an id twice, a node means the last one before itself.
  const find = (id, node) => {
    const candidates = (byId.get(id) ?? []).filter((other) => other !== node);
    return candidates.find((other) => nodes.indexOf(other) > nodes.indexOf(node)) ?? candidates.at(-1);
  };
  for (const node of nodes) {
    node.parent = find(node.parentId, node);
    node.parent?.children.push(node);
    if (node.kind === "move") [node.base, node.target] = [node.event.base_snapshot_id, node.event.snapshot_id].map((id) => find(id, node));
  }
  refs.forEach((ref) => byId.get(ref.snapshot_id)?.[0].refs.push(ref));
  arriving.forEach((id, branch) => byId.get(id)?.[0].arriving.push(branch));
  return nodes;
}

/** A snapshot and its ancestors on the page, back to one with this id, which is left out. */
function lineFrom(node, untilId) {
  const line = new Set();
  for (; node && node.id !== untilId && !line.has(node); node = node.parent) line.add(node);
  return [...line];
}

/**
 * The log marks only what main left behind, and calls it a jump when a branch that is not followed goes forward.
 * This marks the rest, and leaves such jumps out.
 */
function applyMoves(nodes) {
  for (const node of nodes) {
    const { change, fate, snapshot_id: id, ref } = node.event;
    node.left ||= node.kind === "snapshot" && fate?.standing === "rolled_back";
    if (node.kind === "move" && change === "rollback" && ref !== "main") lineFrom(node.base, id).forEach((each) => (each.left = true));
  }
  const goesForward = ({ event, target }) => lineFrom(target).some(({ parentId }) => parentId === event.base_snapshot_id);
  return nodes.filter((node) => !(node.kind === "move" && goesForward(node)));
}

/** A tag may bring an old snapshot into the log late, so the log's order will not do. */
function childrenFirst(nodes) {
  const ordered = new Set();
  const ready = (node) => node.children.every((child) => ordered.has(child));
  const postponed = new Set();
  for (let node of nodes) {
    if (!ready(node)) postponed.add(node);
    for (; node && ready(node) && !ordered.has(node); node = postponed.has(node.parent) && node.parent) ordered.add(node);
  }
  return [...new Set([...ordered, ...nodes])];
}

/** Of the branches that reach a snapshot, it belongs to the trunk, or else to the one that it was committed to. */
function nameBranches(nodes, trunk) {
  const named = new Set();
  for (const node of nodes.filter((each) => each.id)) {
    const { ref, ref_type: type } = node.event;
    const heads = node.refs.filter((each) => each.type === "branch").map(({ name }) => name);
    const own = type === "branch" && !node.left ? ref : undefined;
    const reaching = [...heads, ...node.arriving, ...node.children.map((child) => child.branch)].filter(Boolean);
    node.branch = reaching.includes(trunk) || own === trunk ? trunk : reaching.includes(own) ? own : (reaching[0] ?? own);
    node.abandoned = node.left && !node.branch;
    node.labelled = Boolean(node.branch) && !named.has(node.branch) && !heads.includes(node.branch);
    named.add(node.branch);
  }
}

function linesLeaving(nodes, arriving) {
  const leaving = new Map([...arriving].filter(([, id]) => !nodes.some((node) => node.id === id)));
  for (const { branch, parent, parentId } of nodes) {
    if (branch && parentId && !parent && !leaving.has(branch)) leaving.set(branch, parentId);
  }
  return leaving;
}

/** Replaces each long run of appends to one branch, with nothing else to say of them, by one row. */
function fold(nodes, unfolded) {
  const targets = new Set(nodes.map((node) => node.target));
  const look = ({ event, branch }) => JSON.stringify([branch, event.ref, event.fate?.expired]);
  const isPlain = ({ change, fate, schema_change: schema, missing_records: missing, doubtful }) =>
    change === "append" && fate?.standing === "committed" && !schema && !missing && !doubtful;
  const folds = (node, index) => index > 2 && node.parent && isPlain(node.event) && !node.abandoned && !node.refs.length && !node.labelled &&
    !targets.has(node) && !unfolded.has(node.id) && node.children.length === 1 &&
    node.children[0] === nodes[index - 1] && look(node) === look(nodes[index - 1]);
  const rows = [];
  for (let start = 0; start < nodes.length; ) {
    let end = start;
    while (end < nodes.length && folds(nodes[end], end)) end++;
    if (end - start >= SHORTEST_FOLD) {
      const run = nodes.slice(start, end);
      Object.assign(run[0], { folded: run.map((node) => node.event), parent: run.at(-1).parent });
      rows.push(run[0]);
      start = end;
    } else {
      rows.push(nodes[start++]);
    }
  }
  return rows;
}

function assignLanes(rows, trunk, more) {
  const BOTTOM = Symbol("an older page");
  const awaited = [];
  const edges = [];
  rows.forEach((row, index) => (row.index = index));
  for (const row of rows.filter((each) => each.id)) {
    const ending = awaited.flatMap((parent, lane) => (parent === row ? [lane] : []));
    ending.forEach((lane) => (awaited[lane] = null));
    row.lane = row.branch === trunk && !awaited[0] ? 0 : (ending.find((lane) => lane > 0) ?? freeLane(awaited));
    const beforeBreak = rows.slice(row.index).some((later) => later.kind === "break");
    const target = row.parent?.index > row.index ? row.parent : row.parentId && more && !beforeBreak ? BOTTOM : null;
    awaited[row.lane] = target;
    if (target || row.parentId) edges.push({ from: row, to: target === BOTTOM ? null : target, toBottom: target === BOTTOM });
  }
  return edges;
}

function freeLane(awaited) {
  let lane = 1;
  while (awaited[lane]) lane++;
  return lane;
}
