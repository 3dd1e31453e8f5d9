// The call tree of the frames in view, as far as a flame graph can show it.

/**
 * The tree below the function that has the focus, and the line of calls that leads there.
 * @param {Paths} paths @param {Float64Array} weights - by stack @param {number} leastShare - of the focus, to be kept
 * @returns {{root: Box, focus: Box}} the focus is the deepest of those asked for that these frames have
 */
function callTree({ starts, functions }, weights, leastShare) {
  const isUp = view.direction === "up";

  /** Parts stacks by their function at a depth, the heaviest first. @param {number[]} stacks @param {number} depth */
  const split = (stacks, depth) => {
    /** @type {Map<number, {id: number, total: number, stacks: number[]}>} */
    const groups = new Map();
    for (const stack of stacks) {
      if (depth >= starts[stack + 1] - starts[stack]) continue;
      const id = functions[isUp ? starts[stack + 1] - 1 - depth : starts[stack] + depth];
      let group = groups.get(id);
      if (!group) groups.set(id, group = { id, total: 0, stacks: [] });
      group.total += weights[stack];
      group.stacks.push(stack);
    }
    return [...groups.values()].sort((left, right) => right.total - left.total);
  };

  /** @type {(parent: Box, group: {id: number, total: number}) => Box} */
  const addBox = (parent, { id, total }) => {
    const [name, home] = past.functions[id];
    const box = { name, home, total, value: total, path: [...parent.path, id], parent, children: [] };
    parent.children.push(box);
    return box;
  };

  /** @type {number[]} */
  let stacks = [];
  weights.forEach((weight, stack) => { if (weight > 0) stacks.push(stack); });
  const total = stacks.reduce((sum, stack) => sum + weights[stack], 0);
  /** @type {Box} */
  const root = { name: "all", home: "", total, value: total, path: [], parent: null, children: [] };
  let focus = root;
  for (const id of numbersIn(view.focus)) {
    const group = split(stacks, focus.path.length).find(candidate => candidate.id === id);
    if (!group) break;
    focus = addBox(focus, group);
    stacks = group.stacks;
  }
  for (let box = focus.parent; box; box = box.parent) Object.assign(box, { value: focus.total, isAbove: true });

  /** @type {(box: Box, below: number[]) => void} */
  const grow = (box, below) => {
    for (const group of split(below, box.path.length))
      if (group.total >= leastShare * focus.total) grow(addBox(box, group), group.stacks);
  };
  grow(focus, stacks);
  return { root, focus };
}
