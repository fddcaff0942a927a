// The loops of a run as the source has them. `by_loop` may hold several entries for one loop: one
// for each instance of a template, and one for each call when arrays are distributed.
"use strict";

const mostLoops = 12;
/** A loop with this share of the time of the loop around it tells the same story. */
const nearlyAll = 0.95;

const placeOf = ({file, line}) => `${file}:${line}`;
const loopName = (loop) => `${loop.label}${loop.parallel ? "*" : ""}`;
const slowestFirst = (parts) => [...parts].sort((a, b) => b.time_s - a.time_s);
const totalTime = (parts) => sum(parts.map((each) => each.time_s));

/** A copy of a loop has its caller as its `function`, and keeps its label. */
function functionOf(loop) {
  const ending = `:${loop.line}`;
  return loop.label.endsWith(ending) ? loop.label.slice(0, -ending.length) : loop.function;
}

/** The first entry, with the figures of all added up. */
function summed(entries) {
  const total = {...entries[0]};
  for (const [key, value] of Object.entries(total)) {
    if (["id", "parent", "outer_loops", "line", "vector_lanes"].includes(key)) continue;
    const values = entries.map((entry) => entry[key]);
    if (typeof value === "number") total[key] = sum(values);
    if (typeof value === "boolean") total[key] = values.includes(true);
    if (Array.isArray(value))
      total[key] = [...grouped(values.flat(), (part) => part.name).values()].map(summed);
  }
  if (total.causes) total.causes = slowestFirst(total.causes);
  return total;
}

/** By place, with the place of the `outer` loop. A nest on one line counts as its outermost. */
function sourceLoops(run) {
  const byId = new Map(run.by_loop.map((loop) => [loop.id, loop]));
  const isInsideItself = (loop) => {
    let outer = byId.get(loop.parent);
    for (let depth = 0; outer && depth < byId.size; ++depth, outer = byId.get(outer.parent)) {
      if (placeOf(outer) === placeOf(loop)) return true;
    }
    return false;
  };
  const entries = run.by_loop.filter((loop) => !isInsideItself(loop));
  return new Map([...grouped(entries, placeOf)].map(([place, same]) => {
    const outer = byId.get(same[0].parent);
    return [place, {...summed(same), outer: outer && placeOf(outer)}];
  }));
}

/** The slowest loops, less those that only repeat the loop around them in their function. */
function hotLoops(run) {
  const loops = sourceLoops(run);
  const repeats = (loop, outer = loops.get(loop.outer)) => outer && !loop.parallel &&
      functionOf(loop) === functionOf(outer) && loop.time_s > nearlyAll * outer.time_s;
  return slowestFirst(loops.values())
      .filter((loop) => loop.time_s >= 0.01 * run.time_s && !repeats(loop))
      .slice(0, mostLoops);
}

/** The hot loops, less those whose time is mostly that of other hot loops inside them. */
function innermostHotLoops(run) {
  const [loops, hot] = [sourceLoops(run), hotLoops(run)];
  const hotPlaces = hot.map(placeOf);
  const hotOuter = (loop) => {
    let place = loop.outer;
    for (let depth = 0; place && !hotPlaces.includes(place) && depth < loops.size; ++depth)
      place = loops.get(place)?.outer;
    return place;
  };
  const inside = (outer) => hot.filter((loop) => hotOuter(loop) === placeOf(outer));
  return hot.filter((loop) => totalTime(inside(loop)) < loop.time_s / 2);
}
