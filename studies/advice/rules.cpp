#include "studies/advice/rules.hpp"

namespace loopcast::advice {

std::span<const Rule> rules() {
  // clang-format off
  static const std::vector<Rule> table{
      {"open question", open_question, {}, true},
      {"false sharing", false_sharing, {"coherence"}},
      {"imbalance", imbalance, {"imbalance"}},
      {"loop too small", small_loop, {"fork/join", "barrier"}},
      {"chunks too small", small_chunks, {"scheduling"}},
      {"contended lock", contended_lock, {"locks", "coherence"}, true},
      {"remote pages", remote_pages, {}, true},
      {"serial loop", serial_loop, {"serial"}, true},
      {"set conflicts", set_conflicts, {"data"}, true},
      {"poor reuse", poor_reuse, {"data"}, true},
      {"saturated bandwidth", saturated_bandwidth, {"memory bandwidth"}},
      {"communication", communication, {}, true},
      {"stops scaling", stops_scaling, {"fork/join", "barrier", "coherence", "locks"}, false, true},
  };
  // clang-format on
  return table;
}

}  // namespace loopcast::advice
