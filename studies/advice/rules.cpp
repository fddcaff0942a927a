#include "studies/advice/rules.hpp"

namespace loopcast::advice {

std::span<const Rule> rules() {
  using enum Rule::Needs;
  // clang-format off
  static const std::vector<Rule> table{
      {"open question", open_question, {}, Reader},
      {"false sharing", false_sharing, {"coherence"}},
      {"too few iterations", few_iterations, {"imbalance"}},
      {"imbalance", imbalance, {"imbalance"}},
      {"loop too small", small_loop, {"fork/join", "barrier"}},
      {"chunks too small", small_chunks, {"scheduling"}},
      {"contended lock", contended_lock, {"locks", "coherence"}, Reader},
      {"remote pages", remote_pages, {}},
      {"serial loop", serial_loop, {"serial"}, Reader},
      {"loop order", loop_order, {}, Reader},
      {"unused fields", unused_fields, {"data"}, Reader},
      {"repeated passes", repeated_passes, {"data"}, Reader},
      {"not vectorized", blocked_vectors, {"arithmetic", "dependences", "loads and stores"}, Reader},
      {"set conflicts", set_conflicts, {"data"}, Reader, 0.9},
      {"poor reuse", poor_reuse, {"data"}, Reader, 0.8},
      {"saturated bandwidth", saturated_bandwidth, {"memory bandwidth"}},
      {"binding", binding, {}},
      {"communication", communication, {}, Reader},
      {"ranks and threads", rank_split, {}, Execution, 0.8},
      {"stops scaling", stops_scaling, {"fork/join", "barrier", "coherence", "locks"}, Nothing, 0.8, true},

      {"false sharing", shared_lines, {}},
      {"contended rand", contended_rand, {}},
      {"contended lock", lock_queues, {}, Execution},
      {"allocation", allocation, {}},
      {"tasks too small", small_tasks, {}, Execution},
      {"subnormal numbers", subnormals, {}, Execution},
      {"rank imbalance", rank_imbalance, {}, Execution},
      {"small messages", small_messages, {}, Execution},
      {"late partners", late_partners, {}, Execution, 0.8},
      {"serial share", serial_share, {}, Execution, 0.8},
      {"strided loop", strided_loop, {}, Execution, 0.8},
      {"mispredicted branches", mispredictions, {}, Nothing, 0.7},
      {"divides", divides, {}, Nothing, 0.5},
      {"not vectorized", scalar_loop, {}, Execution, 0.4},
  };
  // clang-format on
  return table;
}

}  // namespace loopcast::advice
