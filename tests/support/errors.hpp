// For tests of what bad input is told.
#pragma once

#include <string>
#include <string_view>

#include "common/error.hpp"

namespace loopcast::test {

/// The message of the Error that `action` throws, or "no error".
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace loopcast::test
