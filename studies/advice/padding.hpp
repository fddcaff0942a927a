// Remedies that pad arrays. They are made to the program as it was read, and not to its text.
#pragma once

#include <optional>

#include "studies/advice/study.hpp"

namespace loopcast::advice {

/// Lengthens the rows of the array, and all rows of their type, by at least `bytes`. None if the
/// array has no rows, either declared or in subscripts such as i * n + j.
std::optional<Remedy> padded_rows(const ir::Program& program, const std::string& array,
                                  std::int64_t bytes);

/// Puts the elements of an array of one dimension at least `bytes` apart.
std::optional<Remedy> spaced_elements(const ir::Program& program, const std::string& array,
                                      std::int64_t bytes);

}  // namespace loopcast::advice
