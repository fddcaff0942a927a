// The rules of `advise`. Each is one file in rules/ and one row in rules.cpp.
#pragma once

#include <span>

#include "studies/advice/study.hpp"

namespace loopcast::advice {

using Findings = std::vector<Finding>;

struct Rule {
  std::string_view name;
  Findings (*find)(Study& study) = nullptr;
  /// What its remedies cut, from which their likely gain is judged. "data" stands for all waiting
  /// past the first cache, and none for the whole time of the loops.
  std::vector<std::string_view> causes;
  bool needs_reader = false;  ///< It looks at the program's text, or rewrites it.
  /// It treats a symptom, and keeps silent where another rule's remedy does about as well.
  bool is_fallback = false;
};

/// Of remedies that gain the same, that of the earlier rule comes first.
std::span<const Rule> rules();

Findings open_question(Study& study);
Findings false_sharing(Study& study);
Findings imbalance(Study& study);
Findings small_loop(Study& study);
Findings small_chunks(Study& study);
Findings contended_lock(Study& study);
Findings remote_pages(Study& study);
Findings serial_loop(Study& study);
Findings set_conflicts(Study& study);
Findings poor_reuse(Study& study);
Findings saturated_bandwidth(Study& study);
Findings communication(Study& study);
Findings stops_scaling(Study& study);

}  // namespace loopcast::advice
