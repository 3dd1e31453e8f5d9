// The tree of budgets: which allocator takes its memory from which.

/** Each member with its depth, parents first. Shared names can make a circle, whose first member stands as a root. */
function membersInOrder() {
  /** @type {Map<Member, number>} */
  const depths = new Map();
  /** @type {(member: Member, depth: number) => void} */
  const visit = (member, depth) => {
    if (depths.has(member)) return;
    depths.set(member, depth);
    for (const child of report.tree) if (child.parent === member.name) visit(child, depth + 1);
  };
  const roots = report.tree.filter(({ parent }) => !report.tree.some(({ name }) => name === parent));
  for (const member of [...roots, ...report.tree]) visit(member, 0);
  return [...depths];
}

/** Its bar is the peak against the capacity, for one that telemetry watched. @param {Member} member @param {number} depth */
function budgetRow({ name, bytes: budget }, depth) {
  const watched = report.allocators.find(allocator => allocator.name === name), choice = choices.indexOf(name);
  const label = text("span", "phrase",
    choice < 0 || choice === shownAllocator ? text("span", "code", name)
      : element("button", { className: "link code", title: "Show its blocks", onclick: () => chooseAllocator(choice) }, name),
    ...watched ? [text("span", "hint", peakOf(watched)), text("span", "hint bad", shortfallOf(watched))] : []);
  label.style.paddingLeft = `${Math.min(depth, 8) * 18}px`;
  return shareRow(label, budget ? bytes(budget) : "", watched?.peak ?? 0, watched?.capacity ?? 0);
}

function drawBudgets() {
  byId("budgets").hidden = report.tree.length === 0;
  byId("budget-rows").append(...membersInOrder().map(([member, depth]) => budgetRow(member, depth)));
}
