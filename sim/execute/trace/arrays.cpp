#include "sim/execute/trace/arrays.hpp"

#include <algorithm>

#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {

Arrays::Arrays(std::vector<std::string>& names, const std::vector<build::Symbol>& symbols)
    : names_(names) {
  named("(other)");
  for (const build::Symbol& symbol : symbols) {
    if (!symbol.is_code && symbol.bytes > 0 && symbol.address >= Arena::base)
      add(symbol.address - Arena::base, symbol.bytes, named(build::source_name(symbol.name)));
  }
}

int Arrays::named(const std::string& name) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  if (names_.size() == mixed) return 0;
  names_.push_back(name);
  live_.push_back(0);
  most_.push_back(0);
  return numbers_[name] = static_cast<int>(names_.size()) - 1;
}

void Arrays::add(std::uint64_t offset, std::uint64_t bytes, int array, bool count) {
  if (count)
    most_[array] = std::max(most_[array], live_[array] += static_cast<std::int64_t>(bytes));
  const std::uint64_t end = ((offset + bytes - 1) >> grain_bits) + 1;
  if (end / grains_per_page >= pages_.size()) pages_.resize(end / grains_per_page + 1);
  for (std::uint64_t grain = offset >> grain_bits; grain < end;) {
    std::uint32_t& page = pages_[grain / grains_per_page];
    const std::uint64_t grains = std::min(end - grain, grains_per_page - grain % grains_per_page);
    // A page that nothing has had goes whole to the first, whose neighbours are mostly its kind.
    if (page < mixed && (grains == grains_per_page || page == 0)) page = array;
    if (page != static_cast<std::uint32_t>(array)) {
      if (page < mixed) {
        mixed_.emplace_back().fill(static_cast<std::uint16_t>(page));
        page = mixed + static_cast<std::uint32_t>(mixed_.size()) - 1;
      }
      std::fill_n(mixed_[page - mixed].begin() + grain % grains_per_page, grains, array);
    }
    grain += grains;
  }
}

std::map<std::string, std::uint64_t> Arrays::bytes() const {
  std::map<std::string, std::uint64_t> all;
  for (std::size_t array = 0; array < names_.size(); ++array) all[names_[array]] = most_[array];
  return all;
}

}  // namespace loopcast::executing
