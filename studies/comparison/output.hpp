// A comparison in each output format.
#pragma once

#include <string>
#include <string_view>

#include "studies/comparison/comparison.hpp"

namespace loopcast::comparison {

std::string_view name_of(Verdict verdict);
/// One sentence without its stop, such as "1 of 3 points is slower by more than the tolerance of
/// 5%".
std::string headline(const Comparison& comparison);

// For people: the points, and the loops of those that changed most.
std::string comparison_text(const Comparison& comparison);
/// With the notes, and short enough for a comment on a pull request.
std::string comparison_markdown(const Comparison& comparison);

// For programs: every point and loop.
std::string comparison_csv(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace loopcast::comparison
