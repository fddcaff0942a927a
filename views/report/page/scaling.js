// Speed-up along threads or ranks, against the ideal.
"use strict";

/** Whether the times of two runs can be compared: they solve one problem on one machine. */
function areAlike(a, b) {
  const machine = settings.filter(({name}) => /^machine(\.|$)/.test(name));
  return Boolean(column("accesses")) && data.problems[a] === data.problems[b] &&
      describe(a, machine) === describe(b, machine);
}

/**
 * The point that a curve's speed-ups are over: its own on the `fewest` workers, or else the fastest
 * like run on so few, or else its own first. A lone run has nothing to be compared with.
 */
function baselineOf(points, all, fewest) {
  if (points[0].x === fewest) return points[0];
  const alike = all.filter(({x, run}) => x === fewest && areAlike(run, points[0].run));
  return alike.sort((a, b) => a.y - b.y)[0] ?? (points.length > 1 ? points[0] : null);
}

function speedUp(point, baseline, fewest) {
  const times = baseline.y / point.y;
  const start = `${point.name}: ${formatOf(mainFigure.name)(point.y)}`;
  const tip = point === baseline ? [start, "the baseline of its curve"] : [
    start, `${times.toFixed(2)} times as fast as ${baseline.name}`,
    `${percent(times * baseline.x / point.x)} of the ideal`
  ];
  return {x: point.x, y: times * baseline.x / fewest, tip};
}

function scalingSection(parent) {
  if (!workers || !axes.includes(workers) || !mainFigure ||
      !/time|_m?s$|sec/i.test(mainFigure.name))
    return;
  const chosen = new Map();
  const note = `Speed-up of each curve over its own run on the fewest ${workers.name}.`;
  redrawn(card(parent, "Scaling", note), (controls, body, again) => {
    const found = curves(workers, mainFigure, chosen, controls, again);
    const all = found.flatMap(({points}) => points);
    const counts = unique(all.map(({x}) => x)).sort((a, b) => a - b);
    const datasets = [];
    const remarks = [];
    found.forEach(({label, points}, index) => {
      const baseline = counts.length > 1 && baselineOf(points, all, counts[0]);
      if (!baseline) {
        remarks.push(`${points[0].name} has no run to be compared with, and is left out.`);
        return;
      }
      if (baseline !== points[0]) {
        remarks.push(`${label} is compared with ${baseline.name}.`);
      } else if (baseline.x !== counts[0]) {
        remarks.push(
            `${label} starts at ${baseline.x} ${workers.name}, and is drawn from the ideal there.`);
      }
      const speedUps = points.map((point) => speedUp(point, baseline, counts[0]));
      datasets.push(pointSet(label, speedUps, index, true));
    });
    if (datasets.length > 0) {
      const ideal = counts.map((x) => ({x, y: x / counts[0]}));
      datasets.push({...guideLine, label: "ideal", data: ideal});
      const x = settingAxis(workers);
      const heights = datasets.flatMap((each) => each.data.map(({y}) => y));
      const span = x.type === "linear" ? Infinity : 1;
      scatter(body, datasets, x, axis("speed-up", (value) => `${count(value)}×`, heights, span));
    }
    if (remarks.length > 0) body.append(element("p", {className: "quiet"}, remarks.join(" ")));
  });
}
