// What each thread does over time, with zoom.
"use strict";

/** By the number of the state. */
const threadStates = [
  {label: "idle"},
  {label: "running", colour: "#3b76af"},
  {label: "synchronizing", colour: "#c53932"},
  {label: "fork/join", colour: "#f0b13c"},
];
const mostBars = 4000;

function triples(numbers) {
  return Array.from({length: numbers.length / 3},
                    (_, index) => numbers.slice(3 * index, 3 * index + 3));
}

/** Intervals that show each state's share of each of so many `slices`, from the time `from` on. */
function summarized(intervals, from, width, slices) {
  const times = Array.from({length: slices}, () => threadStates.map(() => 0));
  for (const [begin, end, state] of intervals) {
    for (let slice = Math.max(0, Math.floor((begin - from) / width)); slice < slices; ++slice) {
      const start = from + slice * width;
      if (start >= end) break;
      times[slice][state] += Math.min(end, start + width) - Math.max(begin, start);
    }
  }
  return times.flatMap((lengths, slice) => {
    let time = from + slice * width;
    return lengths.map((length, state) => [time, time += length, state]).filter(([
                                                                                  begin, end
                                                                                ]) => end > begin);
  });
}

/** `view` has `pan(share of the window)`, `zoom(factor, about a time)` and `whole()`. */
function steer(chart, view) {
  const {canvas} = chart;
  const keys = new Map([
    ["ArrowLeft", () => view.pan(-0.2)], ["ArrowRight", () => view.pan(0.2)],
    ["+", () => view.zoom(0.5)], ["=", () => view.zoom(0.5)], ["-", () => view.zoom(2)],
    ["Home", view.whole]
  ]);
  canvas.tabIndex = 0;
  // The keys work from the section's buttons too.
  canvas.closest("section").addEventListener("keydown", (event) => {
    if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys.get(event.key)();
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    view.zoom(event.deltaY < 0 ? 0.7 : 1 / 0.7, chart.scales.x.getValueForPixel(event.offsetX));
  }, {passive: false});

  /** Where each finger, or the pressed mouse, last was. */
  const held = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    held.set(event.pointerId, event.offsetX);
    canvas.setPointerCapture(event.pointerId);
  });
  for (const type of ["pointerup", "pointercancel"])
    canvas.addEventListener(type, (event) => held.delete(event.pointerId));
  canvas.addEventListener("pointermove", ({pointerId, offsetX: now}) => {
    if (!held.has(pointerId)) return;
    const before = held.get(pointerId);
    held.set(pointerId, now);
    const other = [...held].find(([id]) => id !== pointerId)?.[1];
    if (other === undefined) {
      view.pan((before - now) / chart.scales.x.width);
    } else if ((before - other) * (now - other) > 0) {
      view.zoom((before - other) / (now - other), chart.scales.x.getValueForPixel(other));
    }
  });
}

function timelineSection(parent, {timeline}) {
  if (!timeline || !(timeline.end_s > 0)) return;
  const lanes = timeline.lanes.map(triples);
  const scopes = triples(timeline.scopes);
  const labels = lanes.map((_, index) => `${timeline.unit} ${index}`);
  const some = lanes.length < timeline.threads ?
      ` The first ${lanes.length} of ${timeline.threads} are shown.` :
      "";
  const start =
      timeline.partial ? ` The run is long: this is its first ${seconds(timeline.end_s)}.` : "";
  const node =
      card(parent, "Timeline",
           "Drag, or press ← and →, to move. Pinch, press + and -, or hold Ctrl and turn the " +
               "wheel to zoom. A gap is idle time." + some + start,
           true);
  const status = element("span", {className: "quiet"});
  const controls = element("div", {className: "controls"});
  node.append(controls);

  /** The length of the slices that are drawn, which start at its multiples; 0 for intervals. */
  let slice = 0;
  const tip = ({raw, dataset}) => {
    const [begin, end] = raw.x;
    if (slice) {
      const start = Math.floor((begin + end) / 2 / slice) * slice;
      const length = Math.min(slice, timeline.end_s - start);
      return `${dataset.label} for ${percent((end - begin) / length)} of the ${
          seconds(length)} from ${seconds(start)}, in all`;
    }
    const scope =
        scopes.filter(([enter, leave]) => enter <= (begin + end) / 2 && (begin + end) / 2 < leave)
            .pop();
    return `${dataset.label} for ${seconds(end - begin)} from ${seconds(begin)}` +
        (scope ? `, in ${timeline.names[scope[2]].name}` : "");
  };
  const chart = plot(node, 90 + Math.min(560, lanes.length * (lanes.length > 16 ? 12 : 22)), {
    type: "bar",
    data: {
      labels,
      datasets: threadStates.slice(1).map(({label, colour}) => ({
                                            label,
                                            data: [],
                                            backgroundColor: colour,
                                            grouped: false,
                                            barPercentage: 1,
                                            categoryPercentage: 0.8,
                                            inflateAmount: 0.2
                                          }))
    },
    options: {
      indexAxis: "y",
      scales: {x: axis("time", seconds), y: {grid: {display: false}}},
      plugins: {tooltip: {callbacks: {title: (items) => items[0].raw.y, label: tip}}}
    }
  });

  function show(start, length) {
    length =
        Math.min(timeline.end_s, Math.max(length, timeline.end_s * 1e-7, 8 * timeline.slice_s));
    const from = Math.max(0, Math.min(start, timeline.end_s - length));
    const to = from + length;
    const within = (first, last) =>
        lanes.map((lane) => lane.filter(([begin, end]) => end > first && begin < last));
    let shown = within(from, to);
    slice = timeline.slice_s;
    if (sum(shown.map((lane) => lane.length)) > mostBars) {
      const width = length / Math.min(300, Math.ceil(mostBars / 2 / lanes.length));
      // The order of states within a stored slice means nothing, so none is cut in two.
      slice = slice ? Math.ceil(width / slice) * slice : width;
      const first = Math.floor(from / slice) * slice;
      const slices = Math.ceil((to - first) / slice - 1e-6);
      shown = within(first, first + slices * slice)
                  .map((lane) => summarized(lane, first, slice, slices));
    }
    status.textContent = `${seconds(length)} shown` +
        (slice ? `, as each state's share of every ${seconds(slice)}` : "");
    chart.data.datasets.forEach((dataset, index) => {
      dataset.data = shown.flatMap(
          (lane, thread) => lane.filter((each) => each[2] === index + 1)
                                .map(([begin, end]) => ({x: [begin, end], y: labels[thread]})));
    });
    // Close up, the marks differ only in later digits, so they count from the window's start.
    const offset = length < from / 20 ? from : 0;
    Object.assign(chart.options.scales.x, {min: from, max: to});
    chart.options.scales.x.ticks.includeBounds = false;
    chart.options.scales.x.ticks.callback = (value) =>
        (offset ? "+" : "") + seconds(value - offset);
    chart.options.scales.x.title.text = offset ? `time after ${offset.toPrecision(7)} s` : "time";
    chart.update();
  }
  const range = () => chart.scales.x.max - chart.scales.x.min;
  const zoom = (factor, about = chart.scales.x.min + range() / 2) =>
      show(about - (about - chart.scales.x.min) * factor, range() * factor);

  for (const [text, onclick] of [["Zoom in", () => zoom(1 / 3)], ["Zoom out", () => zoom(3)],
                                 ["Whole run", () => show(0, Infinity)]]) {
    controls.append(element("button", {onclick}, text));
  }
  controls.append(status);
  const pan = (share) => show(chart.scales.x.min + share * range(), range());
  steer(chart, {pan, zoom, whole: () => show(0, Infinity)});
  show(0, Infinity);
}
