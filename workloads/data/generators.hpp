// The values of integer arrays, as `arrays.NAME.values` describes them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "workloads/params.hpp"

namespace loopcast {

/// SplitMix64 (Steele, Lea and Flood, 2014). Unlike the standard library's distributions, it gives
/// the same numbers on every platform.
class RandomStream {
 public:
  /// Streams with different names are independent.
  RandomStream(std::uint64_t seed, std::string_view name);
  /// From `least` to `most`, both included.
  std::int64_t between(std::int64_t least, std::int64_t most);

 private:
  std::uint64_t next();
  std::uint64_t state_;
};

std::vector<std::string_view> generator_names();

/// `count` values, or a list's own.
std::vector<std::int64_t> generate_values(const Document& description, std::int64_t count,
                                          const Params& params, RandomStream random);

}  // namespace loopcast
