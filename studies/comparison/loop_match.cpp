// Loops are paired in passes, from the surest sign to the weakest, and each pass takes only the
// loops that are left. A line's number never counts, so moving code changes nothing.
#include "studies/comparison/loop_match.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

namespace loopcast::comparison {
namespace {

/// The likeness that shows an edited loop within one function, and in a renamed one.
constexpr double like_in_function = 0.4;
constexpr double like_elsewhere = 0.6;

/// A loop, and how it stands among those of its program.
struct Loop : SavedLoop {
  const LoopText* outer_text = nullptr;
  int rank = 0;                    ///< Among the loops of its function at its depth, from the top.
  int peers = 0;                   ///< How many those are.
  bool has_lone_function = false;  ///< The other program has no function of this name.
  int match = -1;
};

std::string place_of(const Loop& loop) { return fmt::format("{} {}", loop.depth, loop.function); }

std::vector<Loop> placed(const std::vector<SavedLoop>& saved, const std::vector<SavedLoop>& other) {
  std::set<std::string_view> functions;
  for (const SavedLoop& loop : other) functions.insert(loop.function);
  std::vector<Loop> loops;
  loops.reserve(saved.size());
  for (const SavedLoop& loop : saved) {
    Loop& added = loops.emplace_back(Loop{loop});
    if (loop.outer >= 0) added.outer_text = saved[loop.outer].text.get();
    added.has_lone_function = !functions.contains(loop.function);
  }
  std::map<std::string, std::vector<Loop*>> places;
  for (Loop& loop : loops) places[place_of(loop)].push_back(&loop);
  for (auto& [place, peers] : places) {
    std::ranges::stable_sort(peers, {},
                             [](auto* loop) { return std::tie(loop->file, loop->line); });
    for (int rank = 0; Loop* loop : peers) {
      loop->rank = rank++;
      loop->peers = static_cast<int>(peers.size());
    }
  }
  return loops;
}

double like(const LoopText* a, const LoopText* b) {
  if (a == nullptr || b == nullptr) return 0;
  return a->statement == b->statement ? 1 : likeness(*a, *b);
}
double like(const Loop& a, const Loop& b) { return like(a.text.get(), b.text.get()); }
bool lack_text(const Loop& a, const Loop& b) { return !a.text || !b.text; }

/// Decides among the pairs that one pass allows; the greatest wins. All else equal, they keep
/// their order.
auto affinity(const Loop& a, const Loop& b) {
  const auto name_of = [](std::string_view file) { return file.substr(file.rfind('/') + 1); };
  const int neighbours = lack_text(a, b) ? 0
                                         : static_cast<int>(a.text->before == b.text->before) +
                                               static_cast<int>(a.text->after == b.text->after);
  // The outer loop of a nest must be set beside the outer one, whose time covers the same work.
  return std::tuple(like(a, b) + (a.depth == b.depth ? 1 : 0), name_of(a.file) == name_of(b.file),
                    like(a.outer_text, b.outer_text), a.iterations == b.iterations, neighbours,
                    -a.rank, -b.rank);
}

struct Pass {
  /// Only loops with the same key are paired, and none whose key is empty.
  std::string (*key)(const Loop& loop);
  bool (*allows)(const Loop& a, const Loop& b) = [](const Loop&, const Loop&) { return true; };
};

const std::array<Pass, 7> passes{{
    // The same label in the same function.
    {[](const Loop& loop) { return loop.label.empty() ? "" : loop.label + ' ' + loop.function; }},
    // The same text in the same function.
    {[](const Loop& loop) { return loop.text ? loop.function + '\n' + loop.text->statement : ""; }},
    // The same text anywhere: it has moved, or its function has a new name.
    {[](const Loop& loop) { return loop.text ? loop.text->statement : ""; }},
    // Edited, in the same function.
    {[](const Loop& loop) { return "in " + loop.function; },
     [](const Loop& a, const Loop& b) { return like(a, b) >= like_in_function; }},
    // Edited, in a function with a new name.
    {[](const Loop& loop) { return std::string(loop.has_lone_function ? "lone" : ""); },
     [](const Loop& a, const Loop& b) {
       return like(a, b) >= like_elsewhere || (!a.label.empty() && a.label == b.label);
     }},
    // In a file whose text was not saved: as many iterations, at the same depth of a function.
    {place_of,
     [](const Loop& a, const Loop& b) { return lack_text(a, b) && a.iterations == b.iterations; }},
    // In the same place among as many loops, unless their texts show it to be another.
    {place_of,
     [](const Loop& a, const Loop& b) {
       return a.peers == b.peers && a.rank == b.rank &&
              (a.peers == 1 || lack_text(a, b) || like(a, b) > 0);
     }},
}};

void apply(const Pass& pass, std::vector<Loop>& before, std::vector<Loop>& after) {
  std::map<std::string, std::vector<int>> waiting;
  for (int index = 0; index < std::ssize(before); ++index) {
    if (before[index].match < 0) waiting[pass.key(before[index])].push_back(index);
  }
  waiting.erase("");
  struct Candidate {
    decltype(affinity({}, {})) strength;
    int before, after;
  };
  std::vector<Candidate> candidates;
  for (int index = 0; index < std::ssize(after); ++index) {
    const Loop& loop = after[index];
    if (loop.match >= 0) continue;
    for (const int other : waiting[pass.key(loop)]) {
      if (pass.allows(before[other], loop))
        candidates.push_back({affinity(before[other], loop), other, index});
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::strength);
  for (const Candidate& pair : candidates) {
    if (before[pair.before].match >= 0 || after[pair.after].match >= 0) continue;
    before[pair.before].match = pair.after;
    after[pair.after].match = pair.before;
  }
}

}  // namespace

std::vector<LoopPair> match_loops(const std::vector<SavedLoop>& before,
                                  const std::vector<SavedLoop>& after) {
  std::vector<Loop> old_loops = placed(before, after), new_loops = placed(after, before);
  for (const Pass& pass : passes) apply(pass, old_loops, new_loops);
  std::vector<LoopPair> pairs;
  for (std::size_t index = 0; index < after.size(); ++index) {
    const int match = new_loops[index].match;
    pairs.push_back({match < 0 ? nullptr : &before[match], &after[index]});
  }
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (old_loops[index].match < 0) pairs.push_back({&before[index], nullptr});
  }
  return pairs;
}

}  // namespace loopcast::comparison
