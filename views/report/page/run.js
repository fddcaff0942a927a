// Where the time and the misses of one run go. A section takes the run's entry in the results.
"use strict";

const levelsOf = (run) => Object.keys(run).filter((key) => /_misses$/.test(key) && run[key] > 0);
const inWords = (key) => key.replace("tlb", "TLB").replace(/_/g, " ");

/** A cause keeps its colour from chart to chart. The rarest share the last one. */
const causeOrder = (() => {
  const shares = new Map();
  for (const run of Object.values(data.details)) {
    for (const {name, time_s} of run.causes)
      shares.set(name, (shares.get(name) || 0) + time_s / run.time_s);
  }
  return [...shares.keys()].sort((a, b) => shares.get(b) - shares.get(a)).slice(0, palette.length);
})();

/** From a list of causes for each bar. */
function causeSeries(bars) {
  const group = (name) => causeOrder.includes(name) ? name : "other";
  return [...causeOrder, "other"]
      .map((label, index) => ({
             label,
             colour: label === "other" ? theme("muted") : colour(index),
             data: bars.map((causes) => sum(causes.filter(({name}) => group(name) === label)
                                                .map((each) => each.time_s))),
           }))
      .filter((series) => largest(series.data) >
                  0.002 * largest(bars.map((causes) => sum(causes.map((each) => each.time_s)))));
}

function causesSection(parent, run) {
  if (run.causes.length === 0) return;
  const loops = hotLoops(run).filter((loop) => loop.causes.length > 0);
  const node =
      card(parent, "Time by cause",
           "Means over threads. A loop includes those inside it; * marks a parallel loop.");
  stackedBars(node, ["whole run", ...loops.map(loopName)],
              causeSeries([run.causes, ...loops.map((loop) => loop.causes)]), "time", seconds);
}

function missesSection(parent, run) {
  const levels = levelsOf(run).map((key) => ({key, name: inWords(key)}));
  if (levels.length === 0) return;
  const state = {level: levels[0]};
  const node = card(parent, "Misses by loop and array", "Summed over cores.");
  redrawn(node, (controls, body, again) => {
    choose(controls, "Show", state, "level", levels, again);
    const {key, name} = state.level;
    const loops = hotLoops(run);
    const worst = [...run.by_array]
                      .sort((a, b) => b[key] - a[key])
                      .filter((array) => array[key] > 0)
                      .map((array) => array.name);
    const named = unique(worst).slice(0, palette.length - 1);
    const group = (array) => named.includes(array.name) ? array.name : "other arrays";
    const series =
        unique(worst.map((each) => group({name: each})))
            .map((label) => ({
                   label,
                   data: [run, ...loops].map(
                       (part) => sum(part.by_array.filter((array) => group(array) === label)
                                         .map((array) => array[key])))
                 }));
    stackedBars(body, ["whole run", ...loops.map(loopName)], series, name, count);
  });
}

function threadsSection(parent, run) {
  if (run.by_thread.length < 2) return;
  const keys = {useful_s: 1, synchronization_s: 2, fork_join_s: 3, idle_s: 0};
  const series = Object.entries(keys).map(([key, state]) => ({
                                            label: threadStates[state].label,
                                            colour: threadStates[state].colour ?? theme("muted"),
                                            data: run.by_thread.map((thread) => thread[key])
                                          }));
  const ranks = run.distributed?.by_rank || [];
  const each = run.by_thread.length / ranks.length;
  const label = (_, index) => {
    if (ranks.length === 0 || !Number.isInteger(each)) return `thread ${index}`;
    return `rank ${ranks[Math.floor(index / each)].rank}` +
        (each > 1 ? `, thread ${index % each}` : "");
  };
  stackedBars(
      card(parent, each === 1 ? "Time by rank" : "Time by thread", "Only running is useful."),
      run.by_thread.map(label), series, "time", seconds);
}

function routinesSection(parent, run) {
  const routines = run.by_routine.filter((each) => each.time_s >= 0.002 * run.time_s)
                       .sort((a, b) => b.time_s - a.time_s)
                       .slice(0, 20);
  if (routines.length === 0 || routines[0].useful_s.length < 2) return;
  const cells = routines.flatMap((routine, row) => routine.useful_s.map((useful, column) => {
    const share = Math.min(1, useful / routine.time_s);
    return {
      row,
      column,
      share,
      text: percent(share),
      tip: `${routine.name}, thread ${column}: ${seconds(useful)} useful of ${
          seconds(routine.time_s)}`
    };
  }));
  heatMap(card(parent, "Useful time by routine and thread",
               "The share of each routine's own time in which a thread runs."),
          {title: "thread", labels: routines[0].useful_s.map((_, index) => String(index))},
          {title: "", labels: routines.map((each) => each.name)}, cells);
}
