// The few kinds of chart that the sections share, on Chart.js.
"use strict";

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.plugins.legend.position = "bottom";
Chart.defaults.plugins.legend.labels.boxWidth = 12;

/** One of the colours in page.css, as the reader's light or dark scheme has it. */
const theme = (name) =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const palette = [
  "#3b76af", "#ee8636", "#509d3e", "#c53932", "#8d69b8", "#57bbcc", "#d57dbf", "#a0705f", "#bcbd45",
  "#7f7f7f", "#1d7f74", "#f3c188"
];
const colour = (index) => palette[index % palette.length];
const guideLine = {
  borderColor: "#8a94a3",
  backgroundColor: "#8a94a3",
  borderDash: [5, 4],
  borderWidth: 1.5,
  pointRadius: 0,
  showLine: true
};

/** Returns the colour of a share: faint at 0, strong blue at 1, and strong red at -1. */
function shades() {
  const [least, most, opposite] =
      ["least", "most", "opposite"].map((name) => theme(name).split(" ").map(Number));
  return (share) => `rgb(${
             (share < 0 ? opposite : most)
                 .map((end, at) => Math.round(least[at] + (end - least[at]) * Math.abs(share)))})`;
}

function plot(parent, height, config) {
  const canvas = element("canvas", {role: "img"});
  canvas.setAttribute("aria-label", parent.closest("section").firstChild.textContent);
  const frame = element("div", {className: "plot"}, canvas);
  frame.style.height = `${height}px`;
  parent.append(frame);
  Object.assign(Chart.defaults, {color: theme("quiet"), borderColor: theme("faint")});
  return new Chart(canvas, config);
}

function empty(parent) {
  for (const canvas of parent.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  parent.replaceChildren();
}

/**
 * Calls `draw(controls, body, again)` now, and whenever `again` is called, which it returns. The
 * chooser that had the focus has it afterwards too.
 */
function redrawn(parent, draw) {
  const controls = element("div", {className: "controls"});
  const body = element("div");
  parent.append(controls, body);
  const again = () => {
    const focused = controls.contains(document.activeElement) ? document.activeElement.name : null;
    // An empty body would shorten the page, and so scroll it.
    body.style.minHeight = `${body.offsetHeight}px`;
    empty(controls);
    empty(body);
    draw(controls, body, again);
    body.style.minHeight = "";
    [...controls.querySelectorAll("select")].find(({name}) => name === focused)?.focus({
      preventScroll: true
    });
  };
  again();
  return again;
}

/** Logarithmic if `values` span a factor of `span` or more. */
function axis(title, format, values = [], span = 30) {
  const scale = {
    type: "linear",
    title: {display: title !== "", text: title},
    ticks: {callback: (value) => format(value), maxTicksLimit: 8}
  };
  const [low, high] = [smallest(values), largest(values)];
  if (!(low > 0 && high >= span * low)) return scale;
  const steps = high > 1000 * low ? [1] : [1, 2, 5];
  const isRound = ({value}) => steps.includes(Number(value.toExponential(3).split("e")[0]));
  return {
    ...scale,
    type: "logarithmic",
    ticks: {callback: scale.ticks.callback},
    afterBuildTicks: (built) => {
      built.ticks = built.ticks.filter(isRound);
    }
  };
}

/** `series` is a list of {label, data, colour}; each label gets a bar. */
function stackedBars(parent, labels, series, title, format, max = undefined) {
  const datasets = series.map((each, index) => ({
                                label: each.label,
                                data: each.data,
                                backgroundColor: each.colour || colour(index),
                                maxBarThickness: 26
                              }));
  const label = (item) => {
    const whole = sum(series.map((each) => each.data[item.dataIndex] || 0));
    const share = format === percent ? "" : ` (${percent(item.raw / whole)})`;
    return `${item.dataset.label}: ${format(item.raw)}${share}`;
  };
  const y = {
    stacked: true,
    grid: {display: false},
    ticks: {
      autoSkip: labels.length > 64,
      callback: (index) => shortened(labels[index], parent.clientWidth < 450 ? 22 : 36)
    }
  };
  const height = 90 + Math.min(labels.length, 64) * (labels.length > 12 ? 16 : 28);
  const chart = plot(parent, height, {
    type: "bar",
    data: {labels, datasets},
    options: {
      indexAxis: "y",
      scales: {x: {...axis(title, format), stacked: true, max}, y},
      plugins: {tooltip: {callbacks: {label}}}
    }
  });
  // On a narrow screen the legend takes several lines, which must not come out of the bars.
  chart.canvas.parentNode.style.height = `${height + chart.legend.height}px`;
  chart.resize();
}

/** Writes each cell's value in it, where there is room. */
const cellTexts = {
  id: "cellTexts",
  afterDatasetsDraw(chart) {
    const {ctx} = chart;
    const [onStrong, onFaint] = [theme("card"), theme("ink")];
    Object.assign(
        ctx, {font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle"});
    chart.getDatasetMeta(0).data.forEach((bar, index) => {
      const {text, share} = chart.data.datasets[0].data[index];
      if (ctx.measureText(text).width + 4 > bar.width || bar.height < 13) return;
      ctx.fillStyle = Math.abs(share) > 0.55 ? onStrong : onFaint;
      ctx.fillText(text, (bar.x + bar.base) / 2, bar.y);
    });
  },
};

/** `across` and `down` are {title, labels}; a cell is {column, row, share, text, tip}. */
function heatMap(parent, across, down, cells) {
  const rows = down.labels.map((_, row) => `row ${row}`);
  const bars = cells.map(
      (cell) => ({...cell, x: [cell.column - 0.5, cell.column + 0.5], y: rows[cell.row]}));
  const side = ({title, labels}, ticks) => ({
    title: {display: title !== "", text: title},
    grid: {display: false},
    ticks: {callback: (index) => shortened(labels[index] || "", 26), ...ticks}
  });
  const x = {
    ...side(across),
    type: "linear",
    min: -0.5,
    max: across.labels.length - 0.5,
    afterBuildTicks: (built) => {
      built.ticks = across.labels.map((_, value) => ({value}));
    }
  };
  const shade = shades();
  const slanted = across.labels.some((label) => label.length > 10);
  plot(parent,
       (slanted ? 130 : 70) +
           Math.min(520,
                    rows.length *
                        (rows.length > 10    ? 20 :
                             rows.length > 4 ? 32 :
                                               52)),
       {
         type: "bar",
         plugins: [cellTexts],
         data: {
           labels: rows,
           datasets: [{
             data: bars,
             backgroundColor: cells.map((cell) => shade(cell.share)),
             barPercentage: 1,
             categoryPercentage: 1,
             borderSkipped: false,
             borderColor: theme("card"),
             borderWidth: across.labels.length > 40 ? 0 : 0.5
           }]
         },
         options: {
           indexAxis: "y",
           scales: {x, y: side(down)},
           plugins: {
             legend: {display: false},
             tooltip:
                 {displayColors: false, callbacks: {title: () => "", label: (item) => item.raw.tip}}
           }
         }
       });
}

/** Each point is {x, y, tip}. `labels` are options for those of the legend. */
function scatter(parent, datasets, x, y, labels = {}) {
  const tooltip = {filter: (item) => item.raw.tip, callbacks: {label: (item) => item.raw.tip}};
  plot(parent, 290, {
    type: "scatter",
    data: {datasets},
    options: {
      scales: {x, y},
      interaction: {mode: "nearest", intersect: false},
      plugins: {tooltip, legend: {display: datasets.length > 1, labels}}
    }
  });
}

function pointSet(label, points, index, showLine = false) {
  return {
    label: shortened(label, 48),
    data: points,
    showLine,
    clip: false,
    borderColor: colour(index),
    backgroundColor: colour(index),
    borderWidth: showLine ? 2 : 0,
    pointRadius: points.length > 200 ? 1.5 : 3.5
  };
}
