// The source files with the cost of each loop, and the links that lead to a line of them.
"use strict";

/** Of a longer file, only the lines near a cost or a link's target are listed. */
const mostLines = 2000;
const nearLines = 20;

const baseName = (file) => file.replace(/^.*\//, "");
const sourcesOf = (run) => [run.source_index, ...run.more_source_indices ?? []]
                               .map((index) => data.sources?.[index])
                               .filter(Boolean);

/** Plain text if the results do not hold the file. */
function sourceLink(run, {file, line}, text = `${baseName(file)}:${line}`) {
  if (!sourcesOf(run).some((source) => source.file === file)) return text;
  const onclick = (event) => {
    event.preventDefault();
    part("source").dispatchEvent(new CustomEvent("reveal", {detail: {file, line}}));
  };
  return element("a", {href: "#source", onclick}, text);
}

/** By place: the loops, and the MPI calls that take any time on the other lines. */
function lineCosts(run) {
  const calls = [...grouped(run.distributed?.by_call ?? [], placeOf)].map(([place, same]) => {
    const call = summed(same);
    const time_s = call.communicate_s;
    return [place, {...call, time_s, causes: [{name: call.function, time_s}]}];
  });
  return new Map(
      [...calls.filter(([, call]) => call.time_s >= 0.001 * run.time_s), ...sourceLoops(run)]);
}

/** Returns the rows by their lines. `costs` are those of this file, by line. */
function listSource(parent, run, source, costs, target) {
  const levels = levelsOf(run);
  const lines = source.text.replace(/\n$/, "").split("\n");
  const wanted = [source.first_line, target, ...costs.keys()];
  const isShown = (line) =>
      lines.length <= mostLines || wanted.some((other) => Math.abs(other - line) < nearLines);
  const numbered = lines.map((text, index) => [index + source.first_line, text])
                       .filter(([line]) => isShown(line) || isShown(line - 1))
                       .map(([line, text]) => isShown(line) ? [line, text] : [null, "⋯"]);
  const headings = ["time", "share", ...levels.map(inWords), "main cause", "line", ""];
  const cellsOf = ([line, text]) => {
    const cost = costs.get(line);
    const figures = cost ?
        [
          seconds(cost.time_s), percent(cost.time_s / run.time_s),
          ...levels.map((key) => count(cost[key])), cost.causes[0]?.name
        ] :
        Array(levels.length + 3).fill("");
    return [...figures, element("span", {className: "quiet"}, line), text];
  };
  const misses = levels.map((_, index) => index + 2);
  const listing = table(headings, numbered.map(cellsOf), [0, 1, ...misses, levels.length + 3],
                        [0, ...misses, levels.length + 2]);
  listing.firstChild.className = "listing";
  parent.append(listing);

  const cells = [...listing.firstChild.rows];
  const rows = new Map(numbered.map(([line], index) => [line, cells[index + 1]]));
  for (const [line, cost] of costs) {
    const row = rows.get(line);
    if (!row) continue;
    row.style.background = `rgba(238, 134, 54, ${0.04 + 0.36 * cost.time_s / run.time_s})`;
    row.title = [
      cost.calls ? `${count(cost.calls)} calls` :
                   `${count(cost.executions)} executions, ${count(cost.iterations)} iterations`,
      ...cost.causes.slice(0, 5).map(({name, time_s}) => `${name}: ${seconds(time_s)}`)
    ].join("\n");
  }
  return rows;
}

function sourceSection(parent, run) {
  const costs = slowestFirst(lineCosts(run).values());
  const files = sourcesOf(run).map(
      (source) =>
          ({source, name: source.file, costs: costs.filter((cost) => cost.file === source.file)}));
  if (files.length === 0) return;
  // An outer loop that only calls the work is not where a reader wants to start.
  const inner = innermostHotLoops(run)[0] ?? costs[0];
  const state = {file: files.find(({name}) => name === inner?.file) ?? files[0], target: null};
  const node =
      card(parent, "Source",
           "The cost of each loop over all its calls, with all that runs inside it.", true);
  const again = redrawn(node, (controls, body, redraw) => {
    const {file, target} = state;
    state.target = null;
    choose(controls, "File", state, "file", files, redraw);
    if (files.length === 1) controls.append(file.name);
    const byLine = new Map(file.costs.map((cost) => [cost.line, cost]));
    const rows = listSource(body, run, file.source, byLine, target);
    const row = rows.get(target ?? (file.name === inner?.file ? inner : file.costs[0])?.line);
    if (!row) return;
    const listing = body.firstChild;
    listing.scrollTop = row.offsetTop - listing.clientHeight / 3;
    if (target === null) return;
    row.setAttribute("aria-current", "location");
    row.tabIndex = -1;
    row.focus({preventScroll: true});
    window.scrollBy(0, row.getBoundingClientRect().top - window.innerHeight / 2);
  });
  node.addEventListener("reveal", ({detail}) => {
    Object.assign(state, {file: files.find(({name}) => name === detail.file), target: detail.line});
    again();
  });
}
