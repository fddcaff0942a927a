// Compares the data that two native runs ended with.
#pragma once

#include <optional>
#include <string>

#include "validation/native/executable.hpp"

namespace loopcast::native {

/// The file that a run of `executable` wrote for `Launch::output`.
struct Output {
  const Executable& executable;
  std::string path;
};

/// The first element that differs, in words; none if all agree. Integers must be equal, and
/// floating-point numbers nearly so.
///
/// `rounded_up` may be the serial run again with another rounding mode. How far that moves an array
/// shows how far a change in the order of a sum may move it, and so much more is allowed.
std::optional<std::string> find_difference(const Output& serial, const Output& variant,
                                           const Output* rounded_up = nullptr);

}  // namespace loopcast::native
