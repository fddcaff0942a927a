#include "sim/spmd/settings.hpp"

#include <algorithm>

#include "common/limits.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "models/distribution/collectives.hpp"

namespace loopcast::spmd {
namespace {

using Name = const std::string&;
using Value = const Document&;

std::string chosen(Value value, std::string_view what,
                   const std::vector<std::string_view>& choices) {
  return std::string(choices[choice_of(value, what, choices)]);
}

/// The value is checked later, against the array.
void set_distribution(Point& point, Name array, std::string_view key, Value value) {
  Document& entries = point.settings.ranks.distribute;
  Document* entry = entries.find(array);
  if (entry == nullptr) entry = &entries.set(array, Document::map(value.where));
  entry->set(key, value);
}

void set_algorithm(Point& point, Name collective, Value value) {
  const std::size_t at = choice_of(Document::scalar(collective, value.where), "collective",
                                   {collective_names.begin(), collective_names.end()});
  point.settings.ranks.algorithms[std::string(collective_names[at])] = chosen(
      value, "algorithm", names_of(algorithms_of(static_cast<distribution::Collective>(at))));
}

#define ARRAY_KEY(key, values, help)                  \
  {"distribute.ARRAY." key, values, help, Stage::Run, \
   [](Point& point, Name array, Value value) { set_distribution(point, array, key, value); }}

}  // namespace

std::vector<SettingKind> rank_setting_kinds() {
  return {
      {"ranks", "1 to 1048576", "Processes, each with its own part of the distributed arrays",
       Stage::Run,
       [](Point& point, Name, Value value) {
         limits::ranks.check(parse_number(value.text).value_or(0), value.where, "the run",
                             "use fewer ranks");
         point.settings.ranks.count =
             static_cast<int>(integer_in(value, "ranks", 1, limits::ranks.value()));
       },
       "1"},
      {"ranks_per_node", "a count", "Ranks on one node; 1 if there are nodes enough", Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.ranks.per_node =
             static_cast<int>(integer_in(value, "ranks_per_node", 1, max_ranks));
       }},
      {"strategy", "auto, compiled, interval, enumerated, cyclic, elementwise",
       "How ranks find and fetch remote elements", Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.ranks.strategy =
             chosen(value, "strategy", {strategy_names.begin(), strategy_names.end()});
       },
       "auto"},
      {"exchange", "blocking, overlap", "Whether interior work goes on while messages travel",
       Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.ranks.overlap = choice_of(value, "exchange", {"blocking", "overlap"}) == 1;
       },
       "blocking"},
      {"contention", "auto, full, sender, none", "Which links messages compete for", Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.ranks.contention =
             chosen(value, "contention", {"auto", "full", "sender", "none"});
       },
       "auto"},
      {"algorithm.COLLECTIVE",
       "binomial, linear, recursive-doubling, reduce-broadcast, bruck, ring",
       "For broadcast, reduce, allreduce or allgather", Stage::Run, set_algorithm},
      {"launcher", "a command", "Starts a native run's ranks; -n and the program are added",
       Stage::Run,
       [](Point& point, Name, Value value) { point.settings.ranks.launcher = value.as_text(); },
       "mpirun"},
      ARRAY_KEY("layout", "BLOCK, CYCLIC, CYCLIC(k) or * for each dimension; or replicated",
                "Which rank owns each element"),
      ARRAY_KEY("align", "an array", "Lays it out as that one is"),
      ARRAY_KEY("shape", "sides, such as N,N", "The dimensions that a flat array stands for"),
      ARRAY_KEY("grid", "sides, such as 4x2", "The ranks along each dimension that is dealt out"),
      ARRAY_KEY("blocks", "sides, such as 16x16", "Cuts it into blocks of this shape instead"),
      ARRAY_KEY("deal", "contiguous, cyclic", "How those blocks go to ranks"),
      ARRAY_KEY("order", "dimensions from 0, the slowest first", "How those blocks are numbered"),
      ARRAY_KEY("owners", "a file", "Lists the rank of each element or row instead"),
      ARRAY_KEY("mode", "in, out, inout, none", "Whether it comes from the host, and goes back"),
  };
}

std::vector<ArrayKey> array_keys() {
  constexpr std::string_view prefix = "distribute.ARRAY.";
  std::vector<ArrayKey> keys;
  for (const SettingKind& kind : setting_kinds()) {
    if (kind.key.starts_with(prefix)) keys.push_back({kind.key.substr(prefix.size()), &kind});
  }
  return keys;
}

}  // namespace loopcast::spmd
