#include "studies/experiment/rank_settings.hpp"

#include <algorithm>

#include "common/limits.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "models/network/algorithms.hpp"

namespace loopcast::spmd {
namespace {

using Name = const std::string&;
using Value = const Document&;

std::string chosen(Value value, std::string_view what,
                   const std::vector<std::string_view>& choices) {
  return std::string(choices[choice_of(value, what, choices)]);
}

/// The value is checked later, against the array.
void set_distribution(Point& point, Name array, Value value) {
  Document& entries = point.settings.ranks.distribute;
  Document* entry = entries.find(array);
  if (entry == nullptr) entry = &entries.set(array, Document::map(value.where));
  entry->set(split(value.key, '.').back(), value);
}

void set_algorithm(Point& point, Name collective, Value value) {
  const cost::CollectiveKind& kind =
      find_named(cost::collective_kinds(), collective, "collective", value.where);
  point.settings.ranks.algorithms[std::string(kind.name)] =
      chosen(value, "algorithm", kind.algorithms);
}

}  // namespace

std::vector<SettingKind> rank_setting_kinds() {
  std::vector<SettingKind> kinds{
      {"ranks", "1 to 1048576",
       "The number of processes that run an MPI program (at most 16384) or share the distributed "
       "arrays",
       Stage::Run,
       [](Point& point, Name, Value value) {
         limits::ranks.check(parse_number(value.text).value_or(0), value.where, "the run",
                             "use fewer ranks");
         point.settings.ranks.count =
             static_cast<int>(integer_in(value, "ranks", 1, limits::ranks.value()));
       },
       "1"},
      {"ranks_per_node", "a count",
       "The number of ranks on a node. By default an MPI program fills each node, and distributed "
       "arrays use as few as possible",
       Stage::Run,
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
      {"exchange", "blocking, overlap",
       "Whether ranks compute on local elements while their messages travel", Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.ranks.overlap = choice_of(value, "exchange", {"blocking", "overlap"}) == 1;
       },
       "blocking"},
      {"contention", "auto, full, queued, sender, none", "Which links messages compete for",
       Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.ranks.contention =
             chosen(value, "contention", {"auto", "full", "queued", "sender", "none"});
       },
       "auto"},
      {"algorithm.COLLECTIVE",
       "binomial, linear, recursive-doubling, reduce-broadcast, bruck, ring, rabenseifner, "
       "pairwise, scatter-doubling, scatter-ring",
       "The algorithm of one collective, which is broadcast, reduce, allreduce, allgather or "
       "alltoall",
       Stage::Run, set_algorithm},
      {"launcher", "a command",
       "What starts the ranks of a native run; loopcast appends -n and the program", Stage::Run,
       [](Point& point, Name, Value value) { point.settings.ranks.launcher = value.as_text(); },
       "mpirun"},
  };
  static std::array<std::string, std::size(array_keys)> names;
  for (std::size_t index = 0; const ArrayKey& key : array_keys) {
    names[index] = array_setting(key);
    kinds.push_back({names[index++], key.values, key.help, Stage::Run, set_distribution});
  }
  return kinds;
}

}  // namespace loopcast::spmd
