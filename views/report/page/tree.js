// The functions and loops of a run, each under the loop that it runs inside.
"use strict";

/** Of the run's time: smaller branches are listed together, and larger ones start open. */
const leastListed = 0.001;
const leastOpen = 0.05;

const causesOf = (branches) => summed(branches.map(({causes}) => ({causes}))).causes;

/** A branch is {name, time_s, causes, children}, and has a `place` if it is a loop. */
function branchesOf(run) {
  const ids = new Set(run.by_loop.map((loop) => loop.id));
  const inside = grouped(run.by_loop, (loop) => ids.has(loop.parent) ? loop.parent : -1);
  const owner = (loop) => `${loop.file}:${functionOf(loop)}`;
  const loopBranch = (same) => {
    const loop = summed(same);
    const isLabelled = !loop.label.includes(":");
    return {
      name: `${loop.parallel ? "parallel " : ""}loop${isLabelled ? ` ${loop.label}` : ""}`,
      place: loop,
      time_s: loop.time_s,
      causes: loop.causes,
      children: below(same.flatMap(({id}) => inside.get(id) ?? []), owner(loop))
    };
  };
  const below = (entries, around) => [...grouped(entries, owner)].flatMap(([key, own]) => {
    const children = [...grouped(own, placeOf).values()].map(loopBranch);
    if (key === around) return children;
    const name = functionOf(own[0]);
    return [
      {name, isFunction: true, time_s: totalTime(children), causes: causesOf(children), children}
    ];
  });
  return below(inside.get(-1) ?? [], null);
}

/** A routine's own time also holds what it does outside its loops, and it may have none. */
function withRoutines(branches, run) {
  const all = (list) => list.flatMap((branch) => [branch, ...all(branch.children)]);
  const functions = grouped(all(branches).filter((each) => each.isFunction), (each) => each.name);
  const others = [];
  for (const {name, time_s} of run.by_routine) {
    const [only, second] = functions.get(name) ?? [];
    if (!only && !run.by_loop.some((loop) => loop.label === name)) {
      const remark = "no loops; its time also counts where it is called";
      others.push({name, isFunction: true, time_s, causes: [], children: [], remark});
    } else if (only && !second && time_s > only.time_s) {
      if (only.time_s < time_s / 2) only.causes = [];
      only.time_s = time_s;
    }
  }
  return [...branches, ...others];
}

/** Gathers the small branches as the `small` of one more. */
function withoutTrifles(branches, run) {
  const sorted = slowestFirst(branches);
  const small = sorted.filter((branch) => branch.time_s < leastListed * run.time_s);
  if (small.length < 2) return sorted;
  const rest =
      {name: `${small.length} more`, time_s: totalTime(small), causes: [], children: [], small};
  return [...sorted.slice(0, -small.length), rest];
}

function treeSection(parent, run) {
  if (run.by_loop.length === 0 && run.by_routine.length < 2) return;
  const root = {
    name: "whole run",
    time_s: run.time_s,
    causes: run.causes,
    children: withRoutines(branchesOf(run), run)
  };
  const listed = [];
  const list = (branch, outer, depth) => {
    const children = branch.small ?? withoutTrifles(branch.children, run);
    const isOpen = !branch.small && branch.time_s >= leastOpen * run.time_s;
    const entry = {branch, outer, depth, isOpen, isLeaf: children.length === 0};
    listed.push(entry);
    for (const child of children) list(child, entry, depth + 1);
  };
  list(root, null, 0);

  const isShown = ({outer}) => !outer || (outer.isOpen && isShown(outer));
  const update = () => listed.forEach((entry, index) => {
    rows[index].hidden = !isShown(entry);
    rows[index].querySelector("button")?.setAttribute("aria-expanded", entry.isOpen);
  });
  const nameCell = (entry) => {
    const {branch, outer} = entry;
    const onclick = () => {
      entry.isOpen = !entry.isOpen;
      update();
    };
    const exceeds = outer?.outer && branch.time_s > 1.001 * outer.branch.time_s;
    const remark = exceeds ? "with its calls from elsewhere" : branch.remark;
    const cell = element(
        "div", {className: "branch"},
        entry.isLeaf ? element("span") :
                       element("button", {onclick, ariaLabel: `What is inside ${branch.name}`}),
        element("span", {}, element(branch.isFunction ? "b" : "span", {}, branch.name),
                ...branch.place ? [" at ", sourceLink(run, branch.place)] : [],
                remark ? element("span", {className: "quiet"}, ` (${remark})`) : null));
    cell.style.marginLeft = `calc(${entry.depth} * min(16px, 2vw))`;
    return cell;
  };
  const cellsOf = (entry) => {
    const {time_s, causes, children, small} = entry.branch;
    const share = element("span", {className: "share"}, percent(time_s / run.time_s));
    share.style.background =
        `linear-gradient(to right, #ee863666 ${100 * time_s / run.time_s}%, transparent 0)`;
    const own_s = time_s - totalTime(small ?? children);
    return [
      nameCell(entry), seconds(time_s), share, own_s > 1e-6 * time_s ? seconds(own_s) : "",
      causes[0]?.name
    ];
  };
  const tree = table(["", "time", "share", "own time", "main cause"], listed.map(cellsOf),
                     [1, 2, 3], [3, 4]);
  const rows = [...tree.firstChild.rows].slice(1);
  update();
  const note = "A time includes the rows below it, and an own time does not. A function that is " +
      "called from several loops may stand under the first of them alone.";
  card(parent, "Functions and loops", note, true).append(tree);
}
