// Integers of C's narrower types, kept in 64 bits.
#pragma once

#include <cstdint>

namespace loopcast::ir {

/// `value` as an integer of so many bytes would hold it.
inline std::int64_t wrap_to_bytes(std::int64_t value, std::int64_t bytes, bool is_signed) {
  if (bytes >= 8) return value;
  const auto spare = 64 - 8 * bytes;
  const auto high = static_cast<std::uint64_t>(value) << spare;
  return is_signed ? static_cast<std::int64_t>(high) >> spare
                   : static_cast<std::int64_t>(high >> spare);
}

}  // namespace loopcast::ir
