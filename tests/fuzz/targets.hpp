// The readers as functions of any bytes, for libFuzzer and for replaying what it has found.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace loopcast::test {

struct FuzzTarget {
  std::string_view name;  ///< Also its folder in `corpus`.
  /// Throws Error for bad input. Any other exception is a finding, as is a crash.
  void (*read)(const std::string& bytes);
};

std::span<const FuzzTarget> fuzz_targets();

/// Whether the reader took the bytes; false if it refused them as it should.
bool is_read(const FuzzTarget& target, const std::string& bytes);

}  // namespace loopcast::test
