#include "sim/cluster/failures.hpp"

#include <fmt/format.h>

#include <set>

#include "common/text.hpp"

namespace loopcast::cluster {
namespace {

constexpr std::size_t most_named_ranks = 4, most_named_partners = 3;

std::string and_more(std::vector<std::string> items, std::size_t most, std::string_view separator,
                     std::string_view what) {
  const std::size_t more = items.size() - std::min(items.size(), most);
  items.resize(items.size() - more);
  return join(items, separator) +
         (more > 0 ? fmt::format("{}and {} more {}", separator, more, what) : "");
}

std::string wait_of(const std::deque<Actor>& actors, int rank) {
  const Actor& actor = actors[rank];
  const auto name = [&](int other) {
    return other < 0 ? "any rank"
                     : fmt::format("rank {}{}", other,
                                   actors[other].has_ended() ? ", which has ended," : "");
  };
  std::vector<std::string> partners;
  for (const auto& partner : actor.awaited()) {
    const std::string text = name(partner.rank) + (partner.receives ? " to receive" : " to send");
    if (std::ranges::count(partners, text) == 0) partners.push_back(text);
  }
  for (int other = 0; other < std::ssize(actors) && actor.is_in_collective(); ++other) {
    const CallResult* const call = actors[other].call();
    if (call == nullptr || actors[other].has_ended() || call->function != actor.call()->function)
      partners.push_back(name(other) + " to call it");
  }
  return fmt::format(
      "rank {} waits in {} at {}{}", rank, actor.call()->function, to_string(actor.where()),
      partners.empty() ? "" : " for " + and_more(partners, most_named_partners, ", ", "ranks"));
}

}  // namespace

/// Of many ranks at one place, the first stand for all, so that each place is named if it can be.
Error deadlock_of(const std::deque<Actor>& actors) {
  std::vector<int> first, others;
  std::set<const CallResult*> places;
  for (int rank = 0; rank < std::ssize(actors); ++rank) {
    if (!actors[rank].has_ended() && actors[rank].call() != nullptr)
      (places.insert(actors[rank].call()).second ? first : others).push_back(rank);
  }
  first.insert(first.end(), others.begin(), others.end());
  const std::size_t named = std::min(first.size(), most_named_ranks);
  std::sort(first.begin(), first.begin() + static_cast<long>(named));
  std::vector<std::string> waits(first.size());
  for (std::size_t at = 0; at < named; ++at) waits[at] = wait_of(actors, first[at]);
  return {first.empty() ? Location{} : actors[first.front()].where(),
          "deadlock: " + and_more(waits, most_named_ranks, "; ", "ranks wait"),
          "check that each send has its receive, and that all ranks make the same collective "
          "calls; a send above the machine's eager_limit waits for its receive"};
}

Error fault_of(const engine::smpi::World::Ending& ending, const std::deque<Actor>& actors) {
  const Actor* const actor =
      ending.rank >= 0 && actors[ending.rank].call() != nullptr ? &actors[ending.rank] : nullptr;
  const Location where = actor != nullptr ? actor->where() : Location{};
  const std::string call = actor != nullptr
                               ? fmt::format("on rank {}, {}", ending.rank, actor->call()->function)
                               : "an MPI call";
  if (ending.kind == engine::smpi::World::Ending::Kind::Crashed)
    return {where, call + " uses a buffer or a handle that is not valid",
            "check its arguments, and that nothing was freed too early"};
  const std::vector<std::string_view> lines = split(trim(ending.log), '\n');
  const std::string_view last = lines.back();
  const auto says = [&](std::string_view text) {
    return last.find(text) != std::string_view::npos;
  };
  if (says("Not yet implemented"))
    return {where, call + " cannot be simulated, since SMPI does not have it", "do without it"};
  if (says("MPI_ERR_TRUNCATE"))
    return {where, call + " gets a message that is longer than its buffer, and would be truncated",
            "make the receive's count at least the send's"};
  if (says("Memory allocation"))
    return {where, call + " needs more memory than this host has",
            "use fewer ranks, or shorter messages"};
  // A warning that names the argument comes before the abort.
  const auto detail = std::find_if(lines.rbegin(), lines.rend(), [](std::string_view line) {
    return line.find(": param") != std::string_view::npos || line.starts_with("Mismatched");
  });
  const std::size_t code = last.find("MPI_ERR_");
  const std::string_view reason =
      code == std::string_view::npos ? last : last.substr(code, last.find(' ', code) - code);
  std::string_view more = detail != lines.rend() && code != std::string_view::npos ? *detail : "";
  if (const std::size_t start = more.find("param"); start != std::string_view::npos)
    more.remove_prefix(start);
  return {where, fmt::format("{} fails with {}{}{}", call, reason, more.empty() ? "" : ": ", more),
          "check its arguments"};
}

}  // namespace loopcast::cluster
