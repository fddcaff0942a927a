// The rules of `advise`. Each is one file in rules/ and one row in rules.cpp.
#pragma once

#include <span>

#include "studies/advice/settings.hpp"
#include "studies/advice/study.hpp"

namespace loopcast::advice {

struct Rule {
  enum class Needs { Nothing, Reader, Execution };

  std::string_view name;
  Findings (*find)(Study& study) = nullptr;
  /// What its remedies cut, from which their likely gain is judged. "data" stands for all waiting
  /// past the first cache, and none for the whole time of the loops.
  std::vector<std::string_view> causes;
  Needs needs = Needs::Nothing;
  /// What its gains count for in the order of the advice. It is less where a bound is seldom
  /// reached, or where the edit is a large one.
  double weight = 1;
  /// It treats a symptom, and keeps silent where another rule's remedy does about as well.
  bool is_fallback = false;
};

/// Of remedies that gain the same, that of the earlier rule comes first.
std::span<const Rule> rules();

Findings open_question(Study& study);
Findings false_sharing(Study& study);
Findings few_iterations(Study& study);
Findings imbalance(Study& study);
Findings small_loop(Study& study);
Findings small_chunks(Study& study);
Findings contended_lock(Study& study);
Findings remote_pages(Study& study);
Findings serial_loop(Study& study);
Findings loop_order(Study& study);
Findings unused_fields(Study& study);
Findings repeated_passes(Study& study);
Findings blocked_vectors(Study& study);
Findings set_conflicts(Study& study);
Findings poor_reuse(Study& study);
Findings saturated_bandwidth(Study& study);
Findings binding(Study& study);
Findings communication(Study& study);
Findings rank_split(Study& study);
Findings stops_scaling(Study& study);

// These give bounds.
Findings shared_lines(Study& study);
Findings lock_queues(Study& study);
Findings allocation(Study& study);
Findings divides(Study& study);
Findings mispredictions(Study& study);
Findings subnormals(Study& study);
Findings strided_loop(Study& study);
Findings scalar_loop(Study& study);
Findings small_tasks(Study& study);
Findings serial_share(Study& study);
Findings rank_imbalance(Study& study);
Findings late_partners(Study& study);
Findings small_messages(Study& study);
Findings contended_rand(Study& study);

}  // namespace loopcast::advice
