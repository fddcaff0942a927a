// The functions that a distributed program and the harness call: see distribution::Call. This is
// compiled with the host's MPI when a native run first needs it, never as part of loopcast.
#pragma once

#include <unistd.h>

#include <cmath>
#include <fstream>
#include <numeric>

#include "validation/mpi/runtime/rank.hpp"

extern "C" void lc_memory_evict();

namespace loopcast::mpi {

struct Process {
  Process() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &number);
    std::ifstream file(std::getenv("LOOPCAST_PLAN"), std::ios::binary);
    std::vector<Index> words;
    for (Index word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);)
      words.push_back(word);
    if (words.empty())
      fail("a rank cannot read what it is to exchange; every node must see the cache folder");
    communication = distribution::decode_plan(words.data());
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != communication.ranks)
      fail("the launcher started another number of ranks than it was given");
    if (number != 0 && std::freopen("/dev/null", "w", stdout) == nullptr) fail("no /dev/null");
    arrays.resize(communication.arrays.size());
  }

  [[noreturn]] static void fail(const char* text) {
    std::fprintf(stderr, "%s\n", text);
    _exit(1);
  }

  /// Deals out, or gathers, either the arrays that have such a mode or the others.
  void deal(bool inward, bool timed) {
    for (int array = 0; array < std::ssize(arrays); ++array) {
      const distribution::ArrayShape& shape = communication.arrays[array];
      const bool travels = inward ? shape.from_host : shape.to_host;
      if (travels == timed && (timed || !shape.in_place)) rank->deal(array, inward, timed);
    }
    if (timed) rank->tally.charge(inward ? distributed::In : distributed::Out);
  }

  /// What went before was the program's own work; what follows belongs to `nest`.
  Tally& call(int nest) {
    rank->tally.charge(distributed::Compute);
    rank->tally.nest = nest;
    return rank->tally;
  }
  Tally& call() { return call(rank->tally.nest); }

  void print_report() const {
    const int length = static_cast<int>(report.size());
    std::vector<int> lengths(communication.ranks);
    std::vector<int> starts(communication.ranks);
    MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string all(starts.back() + lengths.back(), ' ');
    MPI_Gatherv(report.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(),
                MPI_CHAR, 0, MPI_COMM_WORLD);
    std::fputs(all.c_str(), stdout);
  }

  int number = 0;
  distribution::Communication communication;
  std::vector<Binding> arrays;
  std::optional<Rank> rank;
  double span_s = 0, shortest_s = HUGE_VAL;
  std::string report;  ///< Of the shortest repetition.
};

/// MPI starts before the harness does, so that it disturbs nothing that the harness has set up.
inline Process process;

extern "C" {

long lc_ranks_rank() { return process.number; }

long lc_ranks_bind(long array, long local, long whole) {
  process.arrays[array] = {reinterpret_cast<char*>(local), reinterpret_cast<char*>(whole)};
  return 0;
}

long lc_ranks_begin() {
  process.rank.emplace(process.communication, process.number, process.arrays);
  process.deal(true, false);
  lc_memory_evict();
  MPI_Barrier(MPI_COMM_WORLD);
  process.rank->tally = Tally(process.number, process.communication.nests);
  process.deal(true, true);
  return 0;
}

long lc_ranks_end() {
  const Tally& tally = process.call(process.communication.nests);
  process.deal(false, true);
  const double own_s = tally.now_s();
  MPI_Allreduce(&own_s, &process.span_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (process.span_s < process.shortest_s) process.report = tally.report();
  process.shortest_s = std::min(process.shortest_s, process.span_s);
  process.deal(false, false);
  process.rank.reset();
  return 0;
}

long lc_ranks_enter(long nest) {
  Tally& tally = process.call(static_cast<int>(nest));
  tally.event("enter", {1.0 * nest, tally.now_s()});
  process.rank->enter(static_cast<int>(nest));
  return 0;
}

long lc_ranks_leave(long nest) {
  Tally& tally = process.call(process.communication.nests);
  tally.event("leave", {1.0 * nest, tally.now_s()});
  return 0;
}

long lc_ranks_argument(long index, long value) {
  process.rank->arguments.resize(index + 1);
  return process.rank->arguments.back() = value;
}

long lc_ranks_start(long exchange) {
  process.call(process.communication.exchanges[exchange].nest);
  process.rank->start(static_cast<int>(exchange));
  return 0;
}

long lc_ranks_finish(long exchange) {
  process.call();
  process.rank->finish(static_cast<int>(exchange));
  return 0;
}

long lc_ranks_inspect(long nest) {
  process.call(static_cast<int>(nest));
  process.rank->inspector.begin();
  return 0;
}

/// The harness's allocator has the limit.
long lc_ranks_reserve(long entries) { return entries; }

long lc_ranks_touch(long probe, long element) {
  return process.rank->inspector.touch(process.communication.probes[probe], element);
}

long lc_ranks_met_remote() { return process.rank->inspector.met_remote() ? 1 : 0; }

long lc_ranks_inspected(long nest) {
  process.rank->inspected(static_cast<int>(nest));
  process.rank->tally.charge(distributed::Collect);
  return 0;
}

long lc_ranks_count_below(long array, long dimension, long index) {
  const distribution::Axis& axis = process.communication.arrays[array].layout.axes[dimension];
  return axis.count_below(axis.coordinate(process.number), index);
}

long lc_ranks_send(long array, long place, long to) {
  Tally& tally = process.call();
  const auto bytes = static_cast<int>(process.communication.arrays[array].element_bytes);
  tally.sent(distributed::Data, static_cast<int>(to), bytes);
  MPI_Send(process.rank->address(array, place), bytes, MPI_BYTE, static_cast<int>(to),
           distributed::Data, MPI_COMM_WORLD);
  tally.charge(distributed::Communicate);
  return 0;
}

long lc_ranks_receive(long array, long place, long from, long first) {
  Tally& tally = process.call();
  const auto bytes = static_cast<int>(process.communication.arrays[array].element_bytes);
  MPI_Recv(process.rank->address(array, place), bytes, MPI_BYTE, static_cast<int>(from),
           distributed::Data, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  tally.add_pair(static_cast<int>(array), static_cast<int>(from), bytes,
                 tally.charge(distributed::Wait));
  tally.received(static_cast<int>(from));
  tally.count(Ledger::RemoteReads, 1);
  tally.count(Ledger::RemoteAssignments, static_cast<double>(first));
  return 0;
}

long lc_ranks_broadcast(long array, long place, long owner) {
  run_collective(rounds_of(process.communication, Collective::Broadcast, process.number,
                           static_cast<int>(owner)),
                 process.communication.ranks, process.rank->address(array, place),
                 process.communication.arrays[array].element_bytes, distributed::Broadcast,
                 process.call());
  return 0;
}

long lc_ranks_reduce(long index, long buffer) {
  const Reduction& reduction = process.communication.reductions[index];
  run_collective(rounds_of(process.communication, Collective::AllReduce, process.number),
                 process.communication.ranks, reinterpret_cast<char*>(buffer),
                 reduction.count * reduction.element_bytes, distributed::Reduction, process.call(),
                 &reduction);
  return 0;
}

double lc_span(double /*with_dealing_s*/) { return process.span_s; }

/// Rank 0 decides, and alone goes on to write the output.
int lc_agree(int another) {
  MPI_Bcast(&another, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (another != 0) return another;
  process.print_report();
  MPI_Finalize();
  if (process.number != 0) _exit(0);
  return 0;
}
}

}  // namespace loopcast::mpi
