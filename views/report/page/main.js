// Lays out the sections. Each leaves itself out if the data holds nothing for it.
"use strict";

/** A section that a damaged file breaks says so, and the others are still drawn. */
function draw(parent, sections, ...rest) {
  for (const section of sections) {
    try {
      section(parent, ...rest);
    } catch (error) {
      parent.append(element("section", {className: "broken"},
                            `${section.name} cannot be drawn: ${error.message}`));
    }
  }
}

function heading() {
  const details = Object.values(data.details);
  const shared = (key) => {
    const names = unique(details.map((run) => run.names[key]));
    return names.length === 1 ? names[0] : null;
  };
  const measured = column("fidelity")?.texts.includes("native");
  const machine = measured ? "the measured host" : shared("machine");
  document.title = part("title").textContent =
      shared("workload") ? shared("workload") + (machine ? ` on ${machine}` : "") : data.file;
  part("subtitle").textContent = plural(data.runs + data.failed, "run") +
      (data.failed ? `, of which ${data.failed} failed` : "") +
      (settings.length ? `, over ${settings.map((each) => each.name).join(", ")}` : "") +
      ` · loopcast ${data.version}`;
  if (!column("time_s") || data.runs === 0) return;
  const tile = (label, value) => part("tiles").append(
      element("div", {}, element("span", {className: "quiet"}, label), element("b", {}, value)));
  const at = (name) => (column(name).values || column(name).texts)[data.focus];
  if (data.runs > 1) {
    const role = data.roles[data.focus] ?? "chosen run";
    tile(role[0].toUpperCase() + role.slice(1), describe(data.focus, axes) || nameOf(data.focus));
  }
  tile(measured               ? "Measured time" :
           column("fidelity") ? "Predicted time" :
                                "Time",
       seconds(at("time_s")));
  if (column("bound")) tile("Bound by", at("bound"));
  if (column("parallel_efficiency") && at("parallel_efficiency") != null)
    tile("Parallel efficiency", percent(at("parallel_efficiency")));
  if (column("communicate_s") && at("communicate_s") > 0)
    tile("Communication", `${percent(at("communicate_s") / at("time_s"))} of the time`);
}

function notesSection(parent) {
  const notes = unique([...data.notes, ...Object.values(data.details).flatMap((run) => run.notes)]);
  if (notes.length === 0) return;
  card(parent, "Notes", "What was assumed, skipped or approximated.", true)
      .append(element("ul", {}, ...notes.map((note) => element("li", {}, note))));
}

function failuresSection(parent) {
  if (data.failed === 0) return;
  const note = data.failed > data.failures.length ?
      `The first ${data.failures.length} of ${data.failed}.` :
      "They are left out of the charts.";
  card(parent, "Failed runs", note, true).append(table(["settings", "reason"], data.failures));
}

function contents() {
  part("contents")
      .replaceChildren(...[...document.querySelectorAll("section[id]")].map(
          (section) => element("a", {href: `#${section.id}`}, section.firstChild.textContent)));
}

let runShown = data.focus;

function showRun(index) {
  runShown = index;
  empty(part("run"));
  draw(part("run"),
       [
         adviceSection, causesSection, rooflineSection, treeSection, communicationSection,
         timelineSection, missesSection, threadsSection, routinesSection, decisionsSection,
         sourceSection
       ],
       data.details[index]);
  contents();
}

function showPage() {
  const scrolled = window.scrollY;
  for (const id of ["tiles", "sweep", "chooser", "rest"]) empty(part(id));
  draw(part("sweep"),
       [heading, measuredSection, scalingSection, curveSection, heatSection, sweepCausesSection]);
  draw(part("rest"),
       [clustersSection, correlationSection, runsSection, failuresSection, notesSection]);
  const detailed = Object.keys(data.details).map(Number);
  if (detailed.length > 1) {
    const names =
        detailed.map((run) => nameOf(run) + (data.roles[run] ? ` (${data.roles[run]})` : ""));
    part("chooser").append(chooser("One run in detail:", names, detailed.indexOf(runShown),
                                   (index) => showRun(detailed[index])));
  }
  if (detailed.includes(runShown)) showRun(runShown);
  contents();
  window.scrollTo(0, scrolled);
}

showPage();
// A chart keeps the colours that it was drawn with.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showPage);
