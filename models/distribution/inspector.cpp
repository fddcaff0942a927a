#include "models/distribution/inspector.hpp"

#include <cassert>

#include "models/distribution/section.hpp"

namespace loopcast::distribution {
namespace {

void add_request(Requests& requests, std::pair<int, int> key, IndexSet offsets) {
  IndexSet& known = requests[key];
  known = known.empty() ? std::move(offsets) : known | offsets;
}

}  // namespace

Inspector::Inspector(const Communication& communication, int rank)
    : communication_(communication), rank_(rank) {
  arrays_.reserve(communication.arrays.size());
  for (const ArrayShape& shape : communication.arrays) arrays_.emplace_back(shape, rank);
}

void Inspector::begin() {
  found_.assign(communication_.arrays.size(), {});
  places_.assign(communication_.arrays.size(), {});
  touched_.clear();
  met_remote_ = false;
}

Index Inspector::touch(const Probe& probe, Index element) {
  const Layout& layout = communication_.arrays[probe.array].layout;
  if (probe.starts_statement) statement_is_remote_ = false;
  if (element < 0 || element >= layout.elements()) return 0;
  const Address address = layout.locate(element);
  Needs& needs = found_[probe.array];
  ++needs.collected;
  if (address.rank == rank_) return arrays_[probe.array].place(address);
  ++needs.remote_reads;
  met_remote_ = true;
  if (!std::exchange(statement_is_remote_, true)) ++needs.remote_assignments;
  const auto [entry, is_new] = places_[probe.array].try_emplace(element);
  if (!is_new) return entry->second;
  std::vector<Piece>& pieces = touched_[{address.rank, probe.array}];
  if (pieces.empty() || pieces.back().end != address.offset) pieces.push_back({address.offset});
  pieces.back().end = address.offset + 1;
  return entry->second = arrays_[probe.array].place(address);
}

std::map<int, Needs> Inspector::finish(Form form) {
  assert(found_.size() == arrays_.size());  // Otherwise there has been no `begin`.
  for (auto& [key, pieces] : touched_) {
    found_[key.second].requests[key] = IndexSet::of(std::move(pieces), form);
  }
  std::map<int, Needs> by_array;
  for (int array = 0; array < std::ssize(found_); ++array) {
    if (found_[array].collected > 0) by_array[array] = std::move(found_[array]);
  }
  return by_array;
}

Needs find_needs(const Communication& communication, const Exchange& exchange,
                 std::span<const Index> arguments, int rank,
                 const std::map<int, Needs>* inspected) {
  Needs needs;
  Iterations all_local;  // Those in which the statement has so far read nothing remote.
  int statement = -1;
  for (const Section& section : exchange.sections) {
    const BoundSection bound(communication, section, arguments, rank);
    Index received = 0;
    for (auto& [owner, offsets] : bound.offsets(exchange.form, !exchange.compiled)) {
      needs.collected += offsets.entries();
      if (owner == rank || section.local) continue;
      received += offsets.size();
      add_request(needs.requests, {owner, section.array}, std::move(offsets));
    }
    if (received == 0) continue;
    if (!section.exact) {
      needs.remote_reads += received;
      needs.remote_assignments += received;
      continue;
    }
    const Iterations local = bound.local_iterations();
    needs.remote_reads += bound.iterations().count() - local.count();
    if (std::exchange(statement, section.statement) != statement) all_local = bound.iterations();
    needs.remote_assignments += all_local.count();
    all_local = all_local & local;
    needs.remote_assignments -= all_local.count();
  }
  for (const int array : exchange.inspected) {
    if (inspected == nullptr || !inspected->contains(array)) continue;
    const Needs& more = inspected->at(array);
    for (const auto& [key, offsets] : more.requests) add_request(needs.requests, key, offsets);
    needs.collected += more.collected;
    needs.remote_reads += more.remote_reads;
    needs.remote_assignments += more.remote_assignments;
  }
  return needs;
}

std::vector<Index> encode_requests(const Requests& requests, int owner) {
  std::vector<Index> words;
  for (auto entry = requests.lower_bound({owner, 0}); entry != requests.lower_bound({owner + 1, 0});
       ++entry) {
    words.push_back(entry->first.second);
    entry->second.encode(words);
  }
  return words;
}

void decode_requests(const std::vector<Index>& words, int asker, Requests& served) {
  for (const Index* at = words.data(); at != words.data() + words.size();) {
    const auto array = static_cast<int>(*at++);
    served[{asker, array}] = IndexSet::decode(at);
  }
}

}  // namespace loopcast::distribution
