// Turns conflicts that may or may not happen into what the user could tell the analysis.
#pragma once

#include <string>
#include <vector>

#include "workloads/dependence/conflicts.hpp"

namespace loopcast::dependence {

struct Question {
  std::string words;   ///< It follows "parallel if".
  std::string answer;  ///< As for --assume.
};

/// The narrowest facts that are likely to rule all of them out, each once.
std::vector<Question> questions_about(View& view, const std::vector<Conflict>& conflicts);

/// The blunt answer: that the conflicts do not happen. `name` may be empty for all of them.
Question ask_independence(const View& view, const std::string& name);

}  // namespace loopcast::dependence
