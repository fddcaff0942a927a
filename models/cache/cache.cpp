#include "models/cache/cache.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

namespace loopcast::cost {
namespace {

/// `way_count` is 0 for any number.
template <class EntryType, unsigned way_count>
struct ScalarSets {
  using Entry = EntryType;

  static int pitch(const Stage& stage) { return way_count > 0 ? way_count : stage.pitch; }

  static unsigned find(const Entry* set, Entry key, unsigned ways) {
    const auto differs = [&](unsigned way) { return (set[way] ^ key) > 1 ? 1U : 0U; };
    if constexpr (way_count == 1) return differs(0);
    if constexpr (way_count == 2) return differs(0) + (differs(0) & differs(1));
    unsigned position = 0;
    while (position < ways && differs(position) != 0) ++position;
    return position;
  }

  static void put_first(Entry* set, unsigned position, Entry entry) {
    if (way_count == 2 || (way_count == 0 && position <= 1)) set[position] = set[0];
    if (way_count == 0 && position > 1) std::memmove(set + 1, set, position * sizeof(Entry));
    set[0] = entry;
  }

  static bool promote(Entry* set, Entry key, unsigned write, unsigned ways) {
    const unsigned position = find(set, key, ways);
    if (position == (way_count > 0 ? way_count : ways)) return false;
    put_first(set, position, set[position] | write);
    return true;
  }

  static void replace(Entry* set, Entry key, unsigned write, unsigned ways) {
    put_first(set, (way_count > 0 ? way_count : ways) - 1, key | write);
  }

  static void remove(Entry* set, unsigned position, unsigned ways) {
    std::copy(set + position + 1, set + ways, set + position);
    set[ways - 1] = empty_entry<Entry>;
  }
};

class OpenSet {
 public:
  OpenSet(std::uint32_t* entries, unsigned ways) : entries_(entries), ways_(ways) {
    std::copy_n(entries, ways, before_.begin());
  }

  unsigned find(std::uint32_t key) const { return Sets::find(entries_, key, ways_); }
  std::uint32_t promote(unsigned depth) {
    Sets::put_first(entries_, depth, entries_[depth]);
    return entries_[0];
  }
  void set_newest(std::uint32_t entry) { entries_[0] = entry; }
  bool close() const { return !std::equal(entries_, entries_ + ways_, before_.begin()); }

 private:
  using Sets = ScalarSets<std::uint32_t, 0>;

  std::uint32_t* entries_;
  unsigned ways_;
  std::array<std::uint32_t, most_listed_ways> before_;
};

bool has_vectors() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

StageFunction narrow_function(const Stage& stage) {
  if (stage.ways == 1) return StageLoops<ScalarSets<std::uint32_t, 1>>::choose(stage);
  if (stage.ways == 2) return StageLoops<ScalarSets<std::uint32_t, 2>>::choose(stage);
  const StageFunction vector = stage.pitch <= 16 && has_vectors() ? vector_stage(stage) : nullptr;
  return vector != nullptr ? vector : StageLoops<ScalarSets<std::uint32_t, 0>>::choose(stage);
}

/// The entries come in whole groups of lanes, which the compiler searches at once.
template <class Entry>
bool holds(const Entry* set, int pitch, Entry key) {
  constexpr int lanes = 8;
  Entry found = 0;
  for (const Entry* group = set; group < set + pitch; group += lanes) {
    for (int lane = 0; lane < lanes; ++lane)
      found |= (group[lane] | 1) == (key | 1) ? ~Entry{0} : 0;
  }
  return found != 0;
}

template <class Entry>
bool snoop_line(Stage& stage, std::uint64_t line, bool remove) {
  using Sets = ScalarSets<Entry, 0>;
  const std::uint64_t place = stage.frames.physical(line);
  const std::uint64_t index = stage.reciprocal == 0 ? place & (stage.sets - 1) : place % stage.sets;
  Entry* const set = static_cast<Entry*>(stage.entries) + index * stage.pitch;
  const auto ways = static_cast<unsigned>(stage.ways);
  const auto key = static_cast<Entry>(line >> stage.implied_bits << 1);
  if (ways > 2 && !holds(set, stage.pitch, key)) return false;
  const unsigned position = Sets::find(set, key, ways);
  if (position == ways || (!remove && (set[position] & 1) == 0)) return false;
  set[position] &= ~Entry{1};
  if (remove) Sets::remove(set, position, ways);
  ++stage.changes;
  return true;
}

}  // namespace

void Cache::allocate() {
  constexpr std::size_t alignment_bytes = 64;
  entries_.reset(
      std::aligned_alloc(alignment_bytes, (bytes() / alignment_bytes + 1) * alignment_bytes));
  if (!entries_) throw std::bad_alloc();
  stage_.entries = entries_.get();
}

Cache::Cache(const Stage& stage, std::optional<Blocks> blocks) : stage_(stage) {
  stage_.pitch = stage.ways <= 2 ? stage.ways : (stage.ways + 7) / 8 * 8;
  stage_.reciprocal = std::has_single_bit(stage.sets) ? 0 : ~std::uint64_t{0} / stage.sets + 1;
  function_ = narrow_function(stage_);
  if (blocks) {
    blocks_ = *blocks;
    stage_.implied_bits = blocks_.place_bits;
    forms_.resize(stage.sets >> blocks_.place_bits);
    for (Form& form : forms_) form.listed = stage.lru;  // Bands know no other order.
    listed_ = stage.lru ? forms_.size() : 0;
  }
  allocate();
  if (listed_ == 0) {
    std::fill_n(static_cast<std::uint32_t*>(stage_.entries), stage_.sets * stage_.pitch,
                empty_entry<std::uint32_t>);
  }
}

void Cache::extend(std::uint64_t end) {
  if (wide_ || end >> stage_.line_shift >> stage_.implied_bits < empty_entry<std::uint32_t> >> 1)
    return;
  const auto narrow = std::move(entries_);
  const auto* const old = static_cast<const std::uint32_t*>(narrow.get());
  wide_ = true;
  allocate();
  for (std::size_t at = 0; at < stage_.sets * stage_.pitch; ++at) {
    if (!forms_.empty() && forms_[at / stage_.pitch >> blocks_.place_bits].listed) continue;
    static_cast<std::uint64_t*>(stage_.entries)[at] =
        old[at] == empty_entry<std::uint32_t> ? empty_entry<std::uint64_t> : old[at];
  }
  function_ = StageLoops<ScalarSets<std::uint64_t, 0>>::choose(stage_);
}

Stage& Cache::in_sets() {
  if (listed_ > 0) unlist_all();
  return stage_;
}

PassFunction Cache::pass_function() const {
  const PassFunction vector = stage_.pitch <= 16 && has_vectors() ? vector_pass(stage_) : nullptr;
  return vector != nullptr ? vector : take_pass<OpenSet>;
}

std::span<Request> Cache::take(std::span<const Request> requests, std::vector<Request>& out,
                               const Tally& tally) {
  if (listed_ > 0) unlist_all();
  if (out.size() <= 3 * requests.size()) out.resize(3 * requests.size() + 1);
  stage_.tally = tally;
  stage_.prefetches = bytes() > host_cache_bytes;
  return {out.data(),
          function_(stage_, requests.data(), requests.data() + requests.size(), out.data())};
}

bool Cache::snoop_set(std::uint64_t line, bool remove) {
  return wide_ ? snoop_line<std::uint64_t>(stage_, line, remove)
               : snoop_line<std::uint32_t>(stage_, line, remove);
}

}  // namespace loopcast::cost
