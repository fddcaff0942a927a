// What the adaptive policies of a run tried and chose.
"use strict";

const mostChoices = 8;

/** A row for each choice: the last one made, and then the others from the fastest on. */
function choicesTable(parent, decisions, end_s) {
  const lasting = decisions.map(
      (each, index) => ({...each, lasts_s: (decisions[index + 1]?.time_s ?? end_s) - each.time_s}));
  const last = decisions[decisions.length - 1];
  const choices = [...grouped(lasting, (each) => each.choice).values()].map((same) => {
    const total = summed(same);
    return {
      ...total,
      each_s: total.iterations > 0 ? total.elapsed_s / total.iterations : Infinity,
      isLast: total.choice === last.choice,
      outcome: same.every((each) => each.trial) ? "tried" : "chosen"
    };
  });
  choices.sort((a, b) => b.isLast - a.isLast || a.each_s - b.each_s);
  const rows =
      choices.slice(0, mostChoices)
          .map((each) => [each.isLast ? element("b", {}, each.choice) : each.choice,
                          each.isLast ? (last.trial ? "tried last" : "kept") : each.outcome,
                          count(each.executions),
                          each.iterations > 0 ? seconds(each.each_s) : "not timed",
                          seconds(each.lasts_s)]);
  parent.append(
      table(["choice", "", "times timed", "an iteration", "in force"], rows, [2, 3, 4], [2]));
  if (choices.length > mostChoices) {
    const more = plural(choices.length - mostChoices, "slower choice");
    parent.append(element("p", {className: "quiet"}, `The chart has ${more}.`));
  }
}

function decisionsSection(parent, run) {
  const all = run.decisions || [];
  if (all.length === 0) return;
  const note =
      "Time for each iteration under each choice, from when it was made. Hollow points are " +
      "trials, and triangles are choices that were never timed.";
  const loops = unique(all.map((each) => `${each.loop}, ${each.policy}`)).map((name) => ({name}));
  const state = {loop: loops[0]};
  redrawn(card(parent, "Policy decisions", note, true), (controls, body, again) => {
    choose(controls, "Loop", state, "loop", loops, again);
    if (loops.length === 1) controls.append(state.loop.name);
    const own = all.filter((each) => `${each.loop}, ${each.policy}` === state.loop.name);
    // A settled choice is no longer timed, and is drawn at the time of its last trial.
    const timed = (decision) => decision.iterations > 0 ?
        decision :
        own.filter((each) => each.choice === decision.choice && each.iterations > 0).pop();
    const pointOf = (each) => {
      const made = `${each.trial ? "tried" : "chose"} ${each.choice} at ${seconds(each.time_s)}; `;
      if (!timed(each)) return {x: each.time_s, y: 0, untimed: true, tip: made + "never timed"};
      const {elapsed_s, iterations, executions} = timed(each);
      const tip = made + `${plural(executions, "timed execution")} took ${seconds(elapsed_s)}`;
      return {x: each.time_s, y: elapsed_s / iterations, trial: each.trial, tip};
    };
    const datasets =
        unique(own.map((each) => each.choice))
            .map((choice, index) => ({
                   ...pointSet(choice, own.filter((each) => each.choice === choice).map(pointOf),
                               index),
                   clip: false,
                   pointRadius: 5,
                   borderWidth: 2,
                   pointStyle: ({raw}) => raw?.untimed ? "triangle" : "circle",
                   pointBackgroundColor: ({raw}) => raw?.trial ? theme("card") : colour(index)
                 }));
    // The line breaks off while a choice is in force whose time is not known.
    const steps = own.map(pointOf).flatMap((point, index, points) => {
      const y = point.untimed ? null : point.y;
      return [{x: point.x, y}, {x: points[index + 1]?.x ?? run.time_s, y}];
    });
    datasets.push({...guideLine, label: "in force", data: steps});
    const [left, right] = beside(body);
    choicesTable(right, own, run.time_s);
    scatter(left, datasets, {...axis("time in the run", seconds), min: 0, max: run.time_s},
            {...axis("an iteration", seconds), beginAtZero: true});
  });
}
