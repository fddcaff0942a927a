// What to change in a run, or why the page cannot say and which command would.
"use strict";

/** A remedy that saves less than this is listed because it frees cores. */
const leastGain = 0.03;

const sentence = (clause) => `${clause[0].toUpperCase()}${clause.slice(1)}.`;
const gainInWords = (gain, atMost) => `${atMost ? "at most " : ""}${percent(gain)}`;

/** The advice and the plan have the same columns. */
function remedyTable(run, remedies) {
  const cellsOf = (row) => {
    const freesCores = row.gain < leastGain && !row.at_most && remedies !== run.plan;
    return [
      element("span", {className: "gain"},
              freesCores ? "cores" : gainInWords(row.gain, row.at_most)),
      `${seconds(row.before_s)} → ${row.at_most ? "≥ " : ""}${seconds(row.time_s)}`,
      row.file ? sourceLink(run, row, baseName(row.places || placeOf(row))) : "",
      element("span", {}, element("b", {}, `${row.rule}: `), row.evidence),
      element("span", {}, row.remedy, row.flags ? copyable(row.flags) : null),
    ];
  };
  return table(["saves", "time", "where", "evidence", "remedy"], remedies.map(cellsOf), [0, 1]);
}

function addPlan(node, run) {
  const steps = run.plan;
  if (!Array.isArray(steps) || steps.length < 2) return;
  const [before, after] = [steps[0].before_s, steps[steps.length - 1].time_s];
  const gain = gainInWords(1 - after / before, steps.some((step) => step.at_most));
  node.append(element(
      "div", {id: "plan"}, element("h3", {}, "Plan"),
      element("p", {},
              `Each step is applied on top of those before it. The ${steps.length} steps save `,
              element("span", {className: "gain"}, gain),
              ` together, from ${seconds(before)} to ${seconds(after)}.`),
      remedyTable(run, steps)));
}

function addLacks(node, run) {
  node.append(...run.lacks.map((clause) => element("p", {}, sentence(clause))));
  if (!run.command) return;
  node.append("This command, given in the same folder, writes a report that is all about this run:",
              copyable(run.command));
}

function adviceSection(parent, run) {
  const native = run.fidelity === "native";
  if (!run.advice) {
    const lacking = run.timeline ? "advice" : "advice and no timeline";
    const reason = native && (run.timeline || !run.command) ? "It was measured, not simulated." :
        run.timeline                                        ? "" :
                                                              "Both come from running it again.";
    const title = run.timeline ? "Advice" : "Advice and timeline";
    addLacks(card(parent, title, `This run has no ${lacking} here. ${reason}`, true), run);
    return;
  }
  const bounds = run.advice.some((row) => row.at_most) ?
      " A gain of “at most” so much was found by leaving the cost out." :
      "";
  const node = card(parent, "Advice",
                    run.advice.length ?
                        `Each remedy was simulated alone; the largest gain comes first.${bounds}` :
                        run.without_advice || "No remedy that was simulated helps.",
                    true);
  if (run.advice.length) node.append(remedyTable(run, run.advice));
  addPlan(node, run);
  if (!run.timeline) node.append(element("p", {}, "This run has no timeline here."));
  addLacks(node, run);
}
