// What the ranks of a run send each other: in all, by pair, and by place in the program.
"use strict";

const mostPairs = 10;
const mostPlaces = 8;
const mostMatrixRows = 64;

const trafficInWords = (sent) =>
    `${count(sent.messages)} message${sent.messages === 1 ? "" : "s"} with ${bytes(sent.bytes)}`;

function communicationInWords(run) {
  const all = run.distributed;
  const kinds = [
    [run.method === "execute" ? "Sends" : "Array data", all], ["Collectives", all.collectives],
    ["Inspection", all.inspector], ["To and from the host", all.host]
  ];
  return `A rank communicates for ${seconds(all.communicate_s)} on average, which is ${
             percent(all.communicate_s /
                     run.time_s)} of the run, and waits for ${seconds(all.wait_s)} of that.` +
      kinds.filter(([, sent]) => sent?.messages > 0)
          .map(([kind, sent]) => ` ${kind}: ${trafficInWords(sent)}.`)
          .join("");
}

/** One entry for each sender and receiver, which are ranks or groups of so many ranks. */
function summedPairs(pairs, group = 1) {
  const ends = (pair) => [pair.from, pair.to].map((rank) => Math.floor(rank / group));
  return [...grouped(pairs, (pair) => String(ends(pair))).values()].map((same) => {
    const [from, to] = ends(same[0]);
    return {...summed(same), from, to};
  });
}

function rankMatrix(parent, ranks, pairs, measure) {
  const group = Math.ceil(ranks / mostMatrixRows);
  const labels = Array.from({length: Math.ceil(ranks / group)},
                            (_, index) => group === 1 ?
                                String(index) :
                                `${index * group}–${Math.min(ranks, (index + 1) * group) - 1}`);
  const totals = summedPairs(pairs, group);
  const most = largest(totals.map((pair) => pair[measure])) || 1;
  const cells = totals.map((pair) => {
    const text = formatOf(measure)(pair[measure]);
    const tip = `${labels[pair.from]} to ${labels[pair.to]}: ${text}`;
    return {row: pair.from, column: pair.to, text, share: 0.1 + 0.9 * pair[measure] / most, tip};
  });
  heatMap(parent, {title: "to rank", labels}, {title: "from rank", labels}, cells);
}

function largestPairs(parent, pairs, measure) {
  const totals =
      summedPairs(pairs).sort((a, b) => b[measure] - a[measure] || a.from - b.from || a.to - b.to);
  const whole = sum(totals.map((pair) => pair[measure])) || 1;
  const rows =
      totals.slice(0, mostPairs)
          .map((pair) => [`${pair.from} → ${pair.to}`, count(pair.messages), bytes(pair.bytes),
                          seconds(pair.wait_s), percent(pair[measure] / whole)]);
  parent.append(element("h3", {}, `The largest of ${plural(totals.length, "pair")}`),
                table(["ranks", "messages", "bytes", "waiting", "share"], rows, [1, 2, 3, 4]));
}

/** The MPI calls or the loop nests that communicate longest. */
function placesTable(run) {
  const file = sourcesOf(run)[0]?.file ?? "";
  const places = [
    ...(run.distributed.by_call ?? []).map((call) => ({...call, name: call.function})),
    ...run.distributed.by_nest.map((nest) => ({...nest, file, name: nest.label}))
  ];
  const rows = [...grouped(places, (each) => `${each.name} ${placeOf(each)}`).values()]
                   .map(summed)
                   .filter((each) => each.communicate_s > 0)
                   .sort((a, b) => b.communicate_s - a.communicate_s)
                   .slice(0, mostPlaces)
                   .map((each) => [element("span", {}, `${each.name} at `, sourceLink(run, each)),
                                   seconds(each.communicate_s), seconds(each.wait_s),
                                   count(each.messages), bytes(each.bytes)]);
  if (rows.length === 0) return null;
  return element("div", {id: "communicating-places"}, element("h3", {}, "Where the time goes"),
                 table(["", "time", "waiting", "messages", "bytes"], rows, [1, 2, 3, 4], [3]));
}

function communicationSection(parent, run) {
  const all = run.distributed;
  if (!all || all.ranks < 2) return;
  const node = card(parent, "Communication", communicationInWords(run), true);
  const pairs = (all.by_pair ?? []).concat(all.by_nest.flatMap((nest) => nest.by_pair));
  const measures = [["bytes", "bytes"], ["messages", "messages"], ["waiting", "wait_s"]].map(
      ([name, key]) => ({name, key}));
  const names = unique(pairs.map((pair) => pair.array)).filter(Boolean);
  const arrays = ["all arrays", ...names.length > 1 ? names : []].map((name) => ({name}));
  const state = {measure: measures[0], array: arrays[0]};
  if (pairs.length > 0) {
    redrawn(node, (controls, body, again) => {
      choose(controls, "Show", state, "measure", measures, again);
      choose(controls, "of", state, "array", arrays, again);
      const kept =
          pairs.filter((pair) => state.array === arrays[0] || pair.array === state.array.name);
      const [left, right] = beside(body);
      rankMatrix(left, all.ranks, kept, state.measure.key);
      largestPairs(right, kept, state.measure.key);
      const doubled = sum(kept.map((pair) => pair.messages)) > all.messages ?
          " A message that carries two arrays counts for both." :
          "";
      right.append(element("p", {className: "quiet"}, `Collectives are not among them.${doubled}`));
    });
  } else if (all.messages > 0) {
    node.append(element("p", {}, `The results list no pairs for these ${all.ranks} ranks.`));
  }
  node.append(placesTable(run) ?? "");
}
