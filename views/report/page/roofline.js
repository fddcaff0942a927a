// The hot loops against what the cores and the memory of the run can do.
"use strict";

const flopRate = (value) => scaled(
    value,
    [[1, "FLOP/s"], [1e3, "kFLOP/s"], [1e6, "MFLOP/s"], [1e9, "GFLOP/s"], [1e12, "TFLOP/s"]]);
const byteRate = (value) => scaled(value, [[1e6, "MB/s"], [1e9, "GB/s"], [1e12, "TB/s"]]);
const hertz = (value) => scaled(value, [[1e6, "MHz"], [1e9, "GHz"]]);

function roofsInWords(roofs) {
  const cores = plural(roofs.cores, "core");
  return `The peak of ${flopRate(roofs.flops_per_s)} is ${cores} × ${hertz(roofs.clock_hz)} × ${
             plural(roofs.lanes, "double")} in a vector × ${count(roofs.flops_per_cycle)} ` +
      `operations a cycle. The bandwidth of ${byteRate(roofs.bytes_per_s)} is the lesser of ${
             cores} × ${byteRate(roofs.core_bytes_per_s)} and ${
             plural(roofs.domains, "memory domain")} × ${byteRate(roofs.domain_bytes_per_s)}. ` +
      "Both are for reading doubles, so a loop on floats, or one that writes, can lie higher.";
}

/** The run's own roof, and the lower ones that explain why a loop may not reach it. */
function roofLines(roofs) {
  const {flops_per_s: peak, bytes_per_s: bandwidth, cores, lanes} = roofs;
  const oneCore = Math.min(roofs.core_bytes_per_s, roofs.domain_bytes_per_s);
  return [
    {label: "roof", peak, bandwidth, borderDash: [], borderWidth: 2.5},
    lanes > 1 && {label: "without vectors (dashed)", peak: peak / lanes, bandwidth},
    cores > 1 &&
        {label: "one core (dotted)", peak: peak / cores, bandwidth: oneCore, borderDash: [1, 3]},
  ].filter(Boolean);
}

function rooflineSection(parent, run) {
  const {roofs} = run;
  if (!(roofs?.flops_per_s > 0 && run.flops > 0)) return;
  const parts = [
    ...innermostHotLoops(run).map((loop) => ({...loop, name: loopName(loop)})),
    {...run, name: "whole run"}
  ].filter((each) => each.flops > 0 && each.time_s > 0);
  const lines = roofLines(roofs);
  const intensities = [
    ...parts.filter((each) => each.memory_bytes > 0).map((each) => each.flops / each.memory_bytes),
    ...lines.map(({peak, bandwidth}) => peak / bandwidth)
  ];
  const [left, right] = [smallest(intensities) / 4, largest(intensities) * 4];

  const points = parts.map(({name, flops, memory_bytes, time_s}, index) => {
    const [intensity, y] = [flops / memory_bytes, flops / time_s];
    const roof = Math.min(roofs.flops_per_s, intensity * roofs.bytes_per_s);
    const tip = [
      `${name}: ${flopRate(y)}, ${percent(time_s / run.time_s)} of the time`,
      memory_bytes > 0 ? `${count(intensity)} operations a byte` : "no traffic to memory",
      `${percent(y / roof)} of the ${roof < roofs.flops_per_s ? "bandwidth" : "peak"}`
    ];
    const isRun = index === parts.length - 1;
    return {
      ...pointSet(name, [{x: Math.min(intensity, right), y, tip}], index),
      pointRadius: isRun ? 9 : 3.5 + 3.5 * Math.sqrt(time_s / run.time_s),
      pointStyle: memory_bytes > 0 ? "circle" : "triangle",
      ...isRun &&
          {
            borderColor: theme("ink"), backgroundColor: "transparent", borderWidth: 1.5
          }
    };
  });
  const drawn = lines.map(
      ({peak, bandwidth, ...look}) => ({
        ...guideLine,
        ...look,
        pointStyle: "line",
        data: [left, peak / bandwidth, right].map((x) => ({x, y: Math.min(peak, x * bandwidth)}))
      }));
  const rates = [...points, ...drawn].flatMap((each) => each.data.map(({y}) => y));
  const [low, high] = [smallest(rates) / 2, largest(rates) * 2];
  const cached = parts.some((each) => !(each.memory_bytes > 0)) ?
      " A triangle at the right edge has no traffic to memory." :
      "";
  const node =
      card(parent, "Roofline",
           "A loop under the slope can be bound by memory, and one under the flat by arithmetic." +
               cached);
  scatter(node, [...points, ...drawn], {
    ...axis("operations for each byte to or from memory", count, [left, right], 1),
    min: left,
    max: right
  },
          {...axis("", flopRate, [low, high], 1), min: low, max: high},
          {usePointStyle: true, boxHeight: 7});
  node.append(element("p", {className: "quiet"}, roofsInWords(roofs)));
}
