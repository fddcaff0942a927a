// What a machine is: the figures that the cost models read, in seconds, bytes and cycles.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace loopcast {

/// One class of instruction. A vector instruction counts as one.
struct Operation {
  double per_cycle = 1;
  double latency_cycles = 1;
};

/// The functions of libm that have a cost of their own. Each has a form for `float` too.
// clang-format off
#define LOOPCAST_MATH_FUNCTIONS(X) \
  X(exp) X(exp2) X(log) X(log2) X(sin) X(cos) X(pow) X(hypot) X(cbrt) X(atan2) X(fmod)
// clang-format on

/// The time of each of those against `Core::math_call`.
struct MathShares {
#define LOOPCAST_MEMBERS(name) double name = 1, name##f = 1;
  LOOPCAST_MATH_FUNCTIONS(LOOPCAST_MEMBERS)
#undef LOOPCAST_MEMBERS
};

struct Core {
  double clock_hz = 1e9;
  double issue_width = 4;  ///< Instructions a cycle.
  int window = 0;          ///< Instructions in flight out of order; 0 for an in-order core.
  /// Floating-point instructions that can wait for their operands; 0 if only the window limits
  /// them.
  int float_queue = 0;
  double overlap = 3;  ///< The norm by which work and misses add up out of order: 1 is their sum.
  int hardware_threads = 1;
  int vector_bytes = 0;                          ///< The widest vector; 0 without a vector unit.
  bool fused_multiply_add = false;               ///< Runs on the `multiply` units.
  double float_per_cycle = 2;                    ///< Additions and multiplications together.
  Operation add, multiply, divide, square_root;  ///< Double precision.
  /// The doubles of a vector that the divider gets through in the time of a single one.
  double divide_lanes = 2;
  double single_divide = 0.7;  ///< A division or square root of floats, against one of doubles.
  double convert_cycles = 0;  ///< The latency between a real and another type; 0 for an addition's.
  double subnormal_cycles = 0;  ///< What a subnormal operand adds to an instruction.
  Operation math_call;          ///< exp, log, sin and the like.
  MathShares math_shares;
  double library_per_cycle =
      2.5;  ///< Instructions, in code that is full of branches and short chains.
  Operation integer, integer_multiply, integer_divide;
  Operation load;                    ///< Its latency is the first cache's.
  Operation store;                   ///< Its latency is from a store to a load of the same element.
  double loop_iteration_cycles = 1;  ///< The least that one trip round a loop takes.
  double loop_start_cycles = 4;
  double branch_miss_cycles = 10;
  int branch_entries = 2048;  ///< In each of the predictor's tables; a power of two.
  int branch_history =
      64;  ///< The outcomes that it looks back on. A longer loop's end is a surprise.
  double outstanding_misses = 1;  ///< Independent misses that overlap.
  int prefetch_streams = 0;       ///< Sequential streams whose latency the hardware hides.
  int prefetch_reach = 2;         ///< It follows steps of up to so many lines,
  int prefetch_training = 4;      ///< once they have crossed so many.
  /// The lines that it keeps on their way by itself; 0 for as many as the bandwidth needs.
  double prefetch_depth = 0;
  double prefetch_leaps =
      0;  ///< The lines that it keeps on their way for any longer, constant stride.
  bool unsigned_char = false;  ///< Whether its ABI makes a plain `char` unsigned.
  std::string compiler_flags =
      "-O2";  ///< What programs are taken to be built with, in GCC's terms.
};

struct CacheLevel {
  std::string name;
  std::uint64_t size_bytes = 0;
  int ways = 1;
  int line_bytes = 64;  ///< A power of two, and no smaller than the level above's.
  int shared_by = 1;    ///< Neighbouring cores that use one copy; a multiple of the level above's.
  bool write_back = true;
  bool write_allocate = true;
  bool lru = true;       ///< Otherwise it evicts a line at random.
  bool victim = false;   ///< Filled only by evictions from the level above, whose line size it has.
  double latency_s = 0;  ///< Load to use, for a hit here.
  double core_bytes_per_s = 0;   ///< What one core can stream from here; 0 for no limit.
  double total_bytes_per_s = 0;  ///< What all the cores of one copy can; 0 for no limit.

  std::uint64_t sets() const { return size_bytes / line_bytes / ways; }
};

struct Tlb {
  int entries = 64;
  int ways = 64;
  std::uint64_t page_bytes = 4096;  ///< What one entry maps; a power of two.
  double miss_s = 0;
  bool blocking = true;  ///< A software refill stops the core; a hardware walk overlaps its work.
  double walkers = 1;    ///< Hardware walks that overlap each other.
  /// A small first level in front of it, if that has any entries.
  int first_entries = 0, first_ways = 0;
  double first_miss_s = 0;

  Tlb first_level() const { return {first_entries, first_ways, page_bytes, first_miss_s}; }
};

/// How the NUMA domains of a node are joined.
struct Interconnect {
  std::string topology = "crossbar";
  int domains_per_router = 1;
  double remote_latency_s = 0;  ///< Added once for leaving the domain.
  double hop_latency_s = 0;     ///< Added for each link between routers.
  double link_bytes_per_s = 0;  ///< Each way; 0 for no limit.
};

struct Memory {
  std::uint64_t size_bytes = 0;  ///< Of a node; 0 for no limit.
  int cores_per_domain = 1;
  std::uint64_t page_bytes = 4096;  ///< The unit of first-touch placement; a power of two.
  double page_fault_s = 0;          ///< Getting a zeroed page from the system, and giving it back.
  std::uint64_t huge_page_bytes = 0;  ///< If not 0, large blocks get such pages unasked.
  double huge_page_fault_s = 0;
  bool scattered_pages = false;   ///< Pages lie at random in the caches beyond the first.
  double latency_s = 0;           ///< Load to use, in the core's own domain.
  double core_bytes_per_s = 0;    ///< What one core can read in a stream.
  double domain_bytes_per_s = 0;  ///< What one domain's controller can read.
  double core_write_cost = 1;     ///< A written-back byte's cost to the core, in read bytes.
  double domain_write_cost = 1;   ///< A written-back byte's cost to the controller, in read bytes.
  double nontemporal_cost =
      1;            ///< The core's cost of a byte that passes by the caches; 0 if none can.
  double knee = 4;  ///< The higher, the more abruptly the bandwidth saturates.
  Interconnect interconnect;

  /// The pages that large data lie in.
  std::uint64_t large_page_bytes() const {
    return huge_page_bytes > page_bytes ? huge_page_bytes : page_bytes;
  }
};

struct Coherence {
  double transfer_s = 0;  ///< A miss served by another core's dirty line, in one domain.
  double far_transfer_s =
      0;  ///< A transfer from behind another copy of the last cache; 0 for the same.
  double invalidate_s = 0;  ///< A write to a line of which other cores hold copies.
  int burst = 1;            ///< Accesses that a core gets to make before losing a contended line.
};

/// A time that depends on the number of threads.
struct ThreadCurve {
  std::vector<std::pair<int, double>> points;  ///< Threads and seconds, by rising thread count.

  /// Linear between points and past the last; constant before the first; 0 without points.
  double at(int threads) const;
};

/// The overheads of the OpenMP runtime and the operating system.
struct Runtime {
  ThreadCurve fork_join;  ///< An empty parallel region, with a kept pool.
  ThreadCurve barrier;
  ThreadCurve chunk;      ///< Fetching one dynamic or guided chunk.
  ThreadCurve lock;       ///< Entering and leaving a critical section that so many threads want.
  ThreadCurve atomic;     ///< One atomic update of a variable that so many threads update.
  ThreadCurve reduction;  ///< Combining one variable, for the whole team.
  ThreadCurve random;     ///< One call of `rand`, whose lock so many threads want.
  double thread_create_s = 0;   ///< Creating and joining one thread, spent in its parent.
  double context_switch_s = 0;  ///< With more threads than cores.
};

/// How far the cores are from equal and steady.
struct Variation {
  int slow_cores = 0;   ///< So many, from core 0 up.
  double slowdown = 2;  ///< A slow core's work takes so many times as long.
  double noise = 0;     ///< The relative standard deviation of the time of a piece of work.
  /// What other tenants leave to a program: of a core's throughput, and of the memory's bandwidth.
  double core_share = 1, memory_share = 1;
};

/// What messages cost from some size up. A figure of 0 stays as it was for smaller ones.
struct SizeClass {
  std::uint64_t from_bytes = 0;
  double latency_s = 0, hop_latency_s = 0, bytes_per_s = 0;
};

/// Both ways. An end is a node's number or a switch's name.
struct GraphLink {
  std::string from, to;
  double bytes_per_s = 0;  ///< 0 for the network's.
};

/// One way for a message to go.
struct Transport {
  double latency_s = 0;  ///< An empty message, with the overheads at both ends.
  double hop_latency_s = 0;
  double bytes_per_s = 0;
  std::vector<SizeClass> sizes;  ///< By rising size.
};

/// The costs of the library that distributes arrays, in cycles.
struct LibraryCosts {
  double inspect = 12;    ///< Collecting and translating one entry of an index set.
  double schedule = 12;   ///< Sorting one entry in, or turning it into places.
  double exchange = 200;  ///< One call of an exchange, even an empty one.
  double pack = 6;        ///< Starting to copy one contiguous piece.
  double match = 0;       ///< A receive's passing over one message that came early.
};

/// How nodes are joined.
struct Network : Transport {
  std::string topology = "star";
  std::string shape;  ///< Of a torus or a dragonfly, such as "8x8x4"; empty to fit the nodes.
  int ports = 8;      ///< Of one switch of a fat tree or a multistage network.
  int uplinks = 0;    ///< Those of them that lead up; 0 for half.
  std::vector<GraphLink> links;
  double send_overhead_s = 0, receive_overhead_s = 0;  ///< The parts of the latency spent in cores.
  std::uint64_t eager_bytes = 16384;  ///< A longer message waits until its receiver is ready.
  double startup_s = 0;               ///< Launching the ranks.
  Transport node{4e-7, 0, 8e9};       ///< Between ranks of one node.
  double node_total_bytes_per_s = 0;  ///< All such messages of a node together; 0 for no limit.
  Transport host;                     ///< Between the host and node 0; 0 for as any link.
  LibraryCosts library;
};

struct Machine {
  std::string name;
  std::string description;
  int nodes = 1;
  int cores = 1;  ///< In one node.
  Core core;
  std::vector<CacheLevel> caches;  ///< Innermost first; may be empty.
  std::optional<Tlb> tlb;
  Memory memory;
  Coherence coherence;
  Runtime runtime;
  Variation variation;
  Network network;

  int domains() const { return (cores + memory.cores_per_domain - 1) / memory.cores_per_domain; }
};

/// With the rates that its `core_share` and `memory_share` leave. Only memory's latency grows.
Machine with_other_tenants(Machine machine);

}  // namespace loopcast
