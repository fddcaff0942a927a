// Finds which elements a rank needs from which others.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/distribution/communication.hpp"

namespace loopcast::distribution {

/// By the other rank and then the array: offsets in the owner's part, each once.
using Requests = std::map<std::pair<int, int>, IndexSet>;

struct Needs {
  Requests requests;
  Index collected = 0;  ///< Entries of index sets that were gathered and translated.
  /// In one execution of the nest.
  Index remote_reads = 0, remote_assignments = 0;
};

/// Finds the remote elements that a rank reads, by watching a loop's subscripts one by one. This is
/// the first half of the inspector-executor method. Each rank has one for the whole run, in
/// simulation and under real MPI alike, and the `Communication` must outlive it.
///
/// An inspection is `begin`, then `touch` for each read, and then `finish`, which hands over what
/// was found and so works once for each `begin`. A remote element gets a place after the rank's own
/// elements, and keeps that place through later inspections.
class Inspector {
 public:
  Inspector(const Communication& communication, int rank);

  /// Starts afresh, but elements keep the places that they have.
  void begin();
  /// Notes that the element is read, and gives its place. One outside the array is ignored.
  Index touch(const Probe& probe, Index element);
  /// Whether an element that was touched since the last call is another rank's.
  bool met_remote() { return std::exchange(met_remote_, false); }
  /// By array, all that was touched since `begin`.
  std::map<int, Needs> finish(Form form);

  LocalArray& array(int index) { return arrays_[index]; }

 private:
  const Communication& communication_;
  int rank_;
  std::vector<LocalArray> arrays_;
  std::vector<Needs> found_;
  std::vector<std::unordered_map<Index, Index>> places_;  ///< Of the remote elements met so far.
  std::map<std::pair<int, int>, std::vector<Piece>> touched_;
  bool statement_is_remote_ = false, met_remote_ = false;
};

/// All that `rank` needs of an exchange. `inspected` is what its nest's inspector found, if any.
Needs find_needs(const Communication& communication, const Exchange& exchange,
                 std::span<const Index> arguments, int rank,
                 const std::map<int, Needs>* inspected = nullptr);

/// The message in which `requests` asks things of `owner`, and the reverse for the owner.
std::vector<Index> encode_requests(const Requests& requests, int owner);
void decode_requests(const std::vector<Index>& words, int asker, Requests& served);

}  // namespace loopcast::distribution
