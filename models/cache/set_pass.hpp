// One set's share of a loop, taken through that set. Like `StageLoops`, this is compiled once for
// each instruction set, so it calls nothing that the builds could share.
#pragma once

#include <cstdint>

#include "models/cache/stage.hpp"

namespace loopcast::cost {

/// A listed request has its stream's number in place of its offset in the line.
inline constexpr int most_listed_streams = 8;
inline constexpr int most_listed_ways = 32;

struct SetPass {
  const Request* in = nullptr;
  const Request* end = nullptr;
  Request* out = nullptr;  ///< It moves on by at most three requests for each that is taken.
  bool sends_reads = true;
  std::uint32_t* misses = nullptr;  ///< By stream, as is the next.
  std::uint32_t* write_backs = nullptr;

  // What the next pass over the same list will do, as far as this one shows.
  bool hits = false;     ///< The set holds all the lines.
  bool repeats = false;  ///< It misses the same lines, and leaves them in the same order.
  bool dirties = false;  ///< It may write other lines back than this one did.
};

/// For a cache that writes back and allocates, with entries of 32 bits.
using PassFunction = void (*)(const Stage& stage, std::uint32_t* set, SetPass& pass);

/// As `vector_stage`.
PassFunction vector_pass(const Stage& stage);

/// An `OpenSet` works on a set until it is `close`d, which tells whether that has changed. `find`
/// gives `ways` for a miss. `promote` makes an entry the newest and returns it, and `set_newest`
/// overwrites that.
///
/// If the first lines all miss until they have filled the set, it ends as it would from any start.
/// The next pass then does the same if those lines miss again.
template <class OpenSet>
void take_pass(const Stage& stage, std::uint32_t* entries, SetPass& pass) {
  const auto ways = static_cast<unsigned>(stage.ways);
  const int shift = address_shift + stage.line_shift + stage.implied_bits;
  const Request kept =
      ((Request{1} << shift) - (Request{1} << (shift - stage.implied_bits))) | slot_mask;
  const bool reports_own = stage.reports_own;
  const std::ptrdiff_t read_step = pass.sends_reads ? 1 : 0;
  std::uint32_t* const misses = pass.misses;
  Request* out = pass.out;
  OpenSet set(entries, ways);
  std::uint32_t first_keys[most_listed_ways + 1];  // NOLINT(*-avoid-c-arrays): shares no code.
  unsigned lines = 0;  // That the pass has touched, as long as they fit.
  bool cold = true;
  bool dirties = false;
  for (const Request* in = pass.in, * const end = pass.end; in != end; ++in) {
    const Request request = *in;
    const auto key = static_cast<std::uint32_t>(request >> shift << 1);
    const auto write = static_cast<std::uint32_t>(request & write_kind);
    if (const unsigned depth = set.find(key); depth != ways) {
      const bool is_old = depth >= lines;
      cold &= !is_old;
      lines += is_old ? 1 : 0;
      if (write <= (set.promote(depth) & 1)) continue;
      set.set_newest(key | write);
    } else {
      const std::uint32_t old = set.promote(ways - 1);
      set.set_newest(key | write);
      const std::uint64_t stream = request >> address_shift & (most_listed_streams - 1);
      first_keys[lines < ways ? lines : ways] = key;
      ++lines;
      ++misses[stream];
      *out = request ^ write;
      out += read_step;
      if (((old | write) & 1) == 0) [[likely]]
        continue;
      if ((old & 1) != 0) {
        ++pass.write_backs[stream];
        *out++ = Request{old} >> 1 << shift | (request & kept) | write_back_kind;
      }
    }
    dirties = true;
    if (write != 0 && reports_own) *out++ = (request & ~kind_mask) | own_kind;
  }
  const bool changed = set.close();
  pass.out = out;
  pass.hits = lines <= ways;
  cold &= !pass.hits;
  for (unsigned line = 0; line < ways && cold; ++line)
    cold = set.find(first_keys[line]) + line >= ways;
  pass.repeats = !changed || cold;
  pass.dirties = dirties;
}

}  // namespace loopcast::cost
