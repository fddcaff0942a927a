// Sections that compare the runs of a sweep.
"use strict";

const mostCurves = 8;
const workers =
    settings.find((each) => ["threads", "ranks", "cores"].includes(each.name) && each.values);
const mean = (figure, runs) => sum(runs.map((run) => figure.values[run])) / runs.length;

/** Whether runs that agree in `others` always agree in `setting`, as those of one case do. */
function follows(setting, others) {
  const groups = grouped(allRuns, (run) => describe(run, others));
  return [...groups.values()].every((runs) =>
                                        unique(runs.map((run) => setting.texts[run])).length === 1);
}

/** The settings that vary by themselves. Repeats are averaged. */
const axes = settings.reduce((kept, setting) => {
  const repeats = setting.name === "seed" && settings.length > 1;
  const numbersRuns =
      setting.levels.length === data.runs && setting !== workers && settings.length > 1;
  return repeats || numbersRuns || follows(setting, kept) ? kept : [...kept, setting];
}, []);

/** The runs with the chosen values of `fixed`, which start as those of the run in focus. */
function heldRuns(fixed, chosen, figure, controls, again) {
  for (const setting of fixed) {
    if (!chosen.has(setting)) chosen.set(setting, setting.texts[data.focus]);
    const levels = setting.texts.includes("") ? ["", ...setting.levels] : setting.levels;
    controls.append(chooser(setting.name, levels.map((level) => level || "not set"),
                            levels.indexOf(chosen.get(setting)), (index) => {
                              chosen.set(setting, levels[index]);
                              again();
                            }));
  }
  return allRuns.filter((run) => figure.values[run] !== null &&
                            fixed.every((each) => each.texts[run] === chosen.get(each)));
}

function choose(controls, label, state, key, choices, again) {
  if (choices.length < 2) return;
  const names = choices.map((each) => each.name);
  controls.append(chooser(label, names, choices.indexOf(state[key]), (index) => {
    state[key] = choices[index];
    again();
  }));
}

/** A curve along `along` for each value of as many other settings as fit; the rest are held. */
function curves(along, figure, chosen, controls, again) {
  const split = [];
  let combinations = 1;
  for (const setting of axes.filter((each) => each !== along)) {
    if (combinations * setting.levels.length > mostCurves) continue;
    combinations *= setting.levels.length;
    split.push(setting);
  }
  const fixed = axes.filter((each) => each !== along && !split.includes(each));
  const runs = heldRuns(fixed, chosen, figure, controls, again).filter((run) => along.texts[run]);
  return [...grouped(runs, (run) => describe(run, split))].map(
      ([label, members]) => ({
        label: label ||
            (split.length ? `${split.map(({name}) => name).join(", ")} not set` : figure.name),
        points: [...grouped(members, (run) => along.texts[run])]
                    .map(([level, same]) => ({
                           x: along.values ? along.values[same[0]] : along.levels.indexOf(level),
                           y: mean(figure, same),
                           run: same[0],
                           name: describe(same[0], axes)
                         }))
                    .sort((a, b) => a.x - b.x),
      }));
}

/** Marked at the values that were run. */
function settingAxis(setting) {
  const places = setting.levels.map(
      (level, index) => setting.values ? setting.values[setting.texts.indexOf(level)] : index);
  const middle = places[Math.floor(places.length / 2)];
  const geometric = places[0] > 0 && middle - places[0] < (largest(places) - places[0]) * 0.4;
  return {
    type: geometric ? "logarithmic" : "linear",
    title: {display: true, text: setting.name},
    min: setting.values ? places[0] : -0.5,
    max: largest(places) + (setting.values ? 0 : 0.5),
    ticks: {callback: (value) => shortened(setting.levels[places.indexOf(value)], 20)},
    afterBuildTicks: (built) => {
      built.ticks = places.map((value) => ({value}));
    }
  };
}

function curveSection(parent) {
  if (axes.length === 0 || figures.length === 0) return;
  const ordered = axes.filter((each) => each.values);
  const state = {
    figure: figures.includes(mainFigure) ? mainFigure : figures[0],
    along: ordered.find((each) => each !== workers) || ordered[0] || axes[0]
  };
  const chosen = new Map();
  redrawn(card(parent, "Curves", "Any figure along any setting."), (controls, body, again) => {
    choose(controls, "Show", state, "figure", figures, again);
    choose(controls, "along", state, "along", axes, again);
    const format = formatOf(state.figure.name);
    const found = curves(state.along, state.figure, chosen, controls, again);
    const datasets = found.map(
        ({label, points}, index) => pointSet(
            label, points.map((point) => ({...point, tip: `${point.name}: ${format(point.y)}`})),
            index, Boolean(state.along.values)));
    const values = found.flatMap(({points}) => points.map(({y}) => y));
    const y = axis(state.figure.name, format, values);
    scatter(body, datasets, settingAxis(state.along), {...y, beginAtZero: y.type === "linear"});
  });
}

function heatSection(parent) {
  if (axes.length < 2 || figures.length === 0) return;
  const [across, down] = [...axes].sort((a, b) => b.levels.length - a.levels.length);
  const state = {figure: figures.includes(mainFigure) ? mainFigure : figures[0], across, down};
  const chosen = new Map();
  const note = "A figure over two settings; a stronger colour is larger.";
  redrawn(card(parent, "Heat map", note), (controls, body, again) => {
    choose(controls, "Show", state, "figure", figures, again);
    if (axes.length > 2) choose(controls, "across", state, "across", axes, again);
    const others = axes.filter((each) => each !== state.across);
    if (!others.includes(state.down)) state.down = others[0];
    choose(controls, "down", state, "down", others, again);
    const runs = heldRuns(others.filter((each) => each !== state.down), chosen, state.figure,
                          controls, again);
    const groups = [...grouped(runs, (run) => describe(run, axes)).values()];
    const values = groups.map((same) => mean(state.figure, same));
    const spread = smallest(values) > 0 ? values.map(Math.log) : values;
    const [low, high] = [smallest(spread), largest(spread)];
    const levels = (setting) =>
        setting.texts.includes("") ? ["", ...setting.levels] : setting.levels;
    const [columns, rows] = [levels(state.across), levels(state.down)];
    const cells = groups.map(([run], index) => {
      const text = formatOf(state.figure.name)(values[index]);
      return {
        column: columns.indexOf(state.across.texts[run]),
        row: rows.indexOf(state.down.texts[run]),
        share: (spread[index] - low) / (high - low || 1),
        text,
        tip: `${describe(run, axes)}: ${text}`
      };
    });
    heatMap(body, {title: state.across.name, labels: columns},
            {title: state.down.name, labels: rows}, cells);
  });
}

function sweepCausesSection(parent) {
  const runs =
      Object.keys(data.details).map(Number).filter((run) => data.details[run].causes.length);
  if (runs.length < 2) return;
  const some = runs.length < data.runs ? ` For ${runs.length} of the ${data.runs} runs.` : "";
  const node =
      card(parent, "Causes by run", "Each run's time by cause, as a share of the run." + some);
  const shares =
      runs.map((run) => data.details[run].causes.map(
                   ({name, time_s}) => ({name, time_s: time_s / data.details[run].time_s})));
  const labels = runs.map((run) => describe(run, axes) || nameOf(run));
  stackedBars(node, labels, causeSeries(shares), "share of the time", percent, 1);
}

function measuredSection(parent) {
  const pairs = data.columns.filter((each) => each.name.startsWith("measured_") && each.values)
                    .map((measured) => ({
                           measured,
                           name: measured.name === "measured_s" ? "time_s" : measured.name.slice(9)
                         }))
                    .filter(({name}) => column(name) && column(name).values);
  if (pairs.length === 0) return;
  const state = {pair: pairs[0]};
  const node = card(parent, "Predicted against measured", "A point on the dashed line is exact.");
  redrawn(node, (controls, body, again) => {
    choose(controls, "Show", state, "pair", pairs, again);
    const [measured, predicted] = [state.pair.measured.values, column(state.pair.name).values];
    const format = formatOf(state.pair.name);
    const points =
        allRuns.filter((run) => measured[run] > 0 && predicted[run] !== null).map((run) => {
          const [x, y] = [measured[run], predicted[run]];
          return {
            x,
            y,
            tip: `${nameOf(run)}: predicted ${format(y)}, measured ${format(x)}, error ${
                percent(y / x - 1)}`
          };
        });
    if (points.length === 0) return;
    const errors = points.map(({x, y}) => Math.abs(y / x - 1)).sort((a, b) => a - b);
    const median = (errors[errors.length >> 1] + errors[(errors.length - 1) >> 1]) / 2;
    controls.append(`Median error ${percent(median)}, largest ${percent(largest(errors))}, in ${
        plural(errors.length, "run")}.`);
    const values = points.flatMap(({x, y}) => [x, y]);
    const ends = [smallest(values), largest(values)].map((value) => ({x: value, y: value}));
    scatter(body, [pointSet("runs", points, 0), {...guideLine, label: "exact", data: ends}],
            axis("measured", format, values, 10), axis("predicted", format, values, 10));
  });
}

function runsSection(parent) {
  if (data.runs < 2) return;
  const mostRows = 500;
  const shown = data.columns.filter((each) => settings.includes(each) || figures.includes(each) ||
                                        each.name === "bound");
  const note =
      data.runs > mostRows ? `The first ${mostRows} of ${data.runs}.` : "Every column that varies.";
  const cell = (each, run) => each.texts ? each.texts[run] :
      each.values[run] === null          ? "" :
                                           formatOf(each.name)(each.values[run]);
  card(parent, "Runs", note, true)
      .append(table(shown.map((each) => each.name),
                    allRuns.slice(0, mostRows).map((run) => shown.map((each) => cell(each, run))),
                    shown.map((each, index) => each.values ? index : -1)));
}
