// To add a figure: a member in machine.hpp, a row here, and a row in docs/machines.md.
#include "platforms/fields.hpp"

namespace loopcast {
namespace {

using enum FieldUnit;

#define SLOT(member) [](auto& part) -> FieldSlot { return &part.member; }
#define OPERATION(name, what)                                                                     \
  {{"core." #name ".per_cycle", Number, 0, what " a cycle"}, SLOT(core.name.per_cycle)}, {        \
    {"core." #name ".latency", Cycles, 0, "the latency of " what}, SLOT(core.name.latency_cycles) \
  }

const Field<Machine> machine_table[] = {
    {{"nodes", Count, 0, "nodes in the machine"}, SLOT(nodes)},
    {{"cores", Count, Required, "cores in one node"}, SLOT(cores)},
    {{"core.clock", Frequency, Required, "the clock, which defines a cycle"}, SLOT(core.clock_hz)},
    {{"core.issue_width", Number, 0, "instructions a cycle"}, SLOT(core.issue_width)},
    {{"core.window", Count, MayBeZero, "instructions in flight; 0 if in order"}, SLOT(core.window)},
    {{"core.vector", Size, MayBeZero | PowerOfTwo, "the widest vector; 0 for none"},
     SLOT(core.vector_bytes)},
    {{"core.fused_multiply_add", Flag, 0, "whether a*b+c is one instruction"},
     SLOT(core.fused_multiply_add)},
    {{"core.float_per_cycle", Number, 0, "additions and multiplications together"},
     SLOT(core.float_per_cycle)},
    OPERATION(add, "additions"),
    OPERATION(multiply, "multiplications"),
    OPERATION(divide, "divisions"),
    OPERATION(square_root, "square roots"),
    OPERATION(math_call, "libm calls"),
    OPERATION(integer, "simple integer operations"),
    OPERATION(integer_multiply, "integer multiplications"),
    OPERATION(integer_divide, "integer divisions"),
    {{"core.load.per_cycle", Number, 0, "loads a cycle"}, SLOT(core.load.per_cycle)},
    {{"core.store.per_cycle", Number, 0, "stores a cycle"}, SLOT(core.store.per_cycle)},
    {{"core.store.latency", Cycles, 0, "from a store to a load of the same element"},
     SLOT(core.store.latency_cycles)},
    {{"core.loop_iteration", Cycles, 0, "the least that one iteration takes"},
     SLOT(core.loop_iteration_cycles)},
    {{"core.loop_start", Cycles, MayBeZero, "entering and leaving a loop"},
     SLOT(core.loop_start_cycles)},
    {{"core.branch_miss", Cycles, MayBeZero, "a mispredicted branch"},
     SLOT(core.branch_miss_cycles)},
    {{"core.outstanding_misses", Number, 0, "independent misses that overlap"},
     SLOT(core.outstanding_misses)},
    {{"core.prefetch_streams", Count, MayBeZero, "sequential streams that are prefetched"},
     SLOT(core.prefetch_streams)},
    {{"core.compiler_flags", Text, 0, "how programs are built, in GCC's terms"},
     SLOT(core.compiler_flags)},
    {{"memory.cores_per_domain", Count, Required | OrAll, "cores in one NUMA domain"},
     SLOT(memory.cores_per_domain)},
    {{"memory.page", Size, PowerOfTwo, "the unit of first-touch placement"},
     SLOT(memory.page_bytes)},
    {{"memory.latency", Time, Required, "load to use, in the core's own domain"},
     SLOT(memory.latency_s)},
    {{"memory.bandwidth", Rate, Required, "what one core can read in a stream"},
     SLOT(memory.core_bytes_per_s)},
    {{"memory.total_bandwidth", Rate, Required, "what one domain can read"},
     SLOT(memory.domain_bytes_per_s)},
    {{"memory.core_write_cost", Number, MayBeZero,
      "a written-back byte's cost to the core, in read bytes"},
     SLOT(memory.core_write_cost)},
    {{"memory.domain_write_cost", Number, MayBeZero,
      "a written-back byte's cost to the domain, in read bytes"},
     SLOT(memory.domain_write_cost)},
    {{"memory.knee", Number, 0, "how abruptly the bandwidth saturates"}, SLOT(memory.knee)},
    {{"memory.interconnect.topology", DomainTopology, 0, "how the domains are joined"},
     SLOT(memory.interconnect.topology)},
    {{"memory.interconnect.domains_per_router", Count, 0, "domains on one router"},
     SLOT(memory.interconnect.domains_per_router)},
    {{"memory.interconnect.remote_latency", Time, MayBeZero, "added once for leaving the domain"},
     SLOT(memory.interconnect.remote_latency_s)},
    {{"memory.interconnect.hop_latency", Time, MayBeZero, "added for each link between routers"},
     SLOT(memory.interconnect.hop_latency_s)},
    {{"memory.interconnect.bandwidth", Rate, OrUnlimited, "one link, each way"},
     SLOT(memory.interconnect.link_bytes_per_s)},
    {{"coherence.transfer", Time, MayBeZero, "a miss served by another core's dirty line"},
     SLOT(coherence.transfer_s)},
    {{"coherence.invalidate", Time, MayBeZero, "a write to a line that other cores hold"},
     SLOT(coherence.invalidate_s)},
    {{"coherence.burst", Count, 0, "accesses made before losing a contended line"},
     SLOT(coherence.burst)},
    {{"runtime.fork_join", Curve, MayBeZero, "an empty parallel region, with a kept pool"},
     SLOT(runtime.fork_join)},
    {{"runtime.barrier", Curve, MayBeZero, "one barrier"}, SLOT(runtime.barrier)},
    {{"runtime.chunk", Curve, MayBeZero, "fetching one dynamic or guided chunk"},
     SLOT(runtime.chunk)},
    {{"runtime.lock", Curve, MayBeZero, "entering and leaving a critical section"},
     SLOT(runtime.lock)},
    {{"runtime.atomic", Curve, MayBeZero, "one atomic update"}, SLOT(runtime.atomic)},
    {{"runtime.reduction", Curve, MayBeZero, "combining one variable, for the whole team"},
     SLOT(runtime.reduction)},
    {{"runtime.thread_create", Time, MayBeZero, "creating and joining one thread"},
     SLOT(runtime.thread_create_s)},
    {{"runtime.context_switch", Time, MayBeZero, "one switch between threads on a core"},
     SLOT(runtime.context_switch_s)},
    {{"variation.slow_cores", Count, MayBeZero, "slow cores, from core 0 up"},
     SLOT(variation.slow_cores)},
    {{"variation.slowdown", Number, 0, "how many times as long a slow core takes"},
     SLOT(variation.slowdown)},
    {{"variation.noise", Number, MayBeZero, "the relative deviation of a piece of work's time"},
     SLOT(variation.noise)},
    {{"network.topology", NetworkTopology, 0, "how the nodes are joined"}, SLOT(network.topology)},
    {{"network.latency", Time, Required, "an empty message, one way"}, SLOT(network.latency_s)},
    {{"network.hop_latency", Time, MayBeZero, "added for each further switch"},
     SLOT(network.hop_latency_s)},
    {{"network.bandwidth", Rate, Required, "one link, each way"}, SLOT(network.bytes_per_s)},
};

const Field<CacheLevel> cache_table[] = {
    {{"size", Size, Required, "the capacity of one copy"}, SLOT(size_bytes)},
    {{"ways", Count, Required | OrFull, "lines in a set"}, SLOT(ways)},
    {{"line", Size, Required | PowerOfTwo, "the line size"}, SLOT(line_bytes)},
    {{"latency", Time, Required, "load to use, for a hit here"}, SLOT(latency_s)},
    {{"shared_by", Count, OrAll, "neighbouring cores that use one copy"}, SLOT(shared_by)},
    {{"write", WritePolicy, 0, "back or through"}, SLOT(write_back)},
    {{"allocate", Flag, 0, "whether a write miss fetches the line"}, SLOT(write_allocate)},
    {{"victim", Flag, 0, "filled only by evictions from the level above"}, SLOT(victim)},
    {{"bandwidth", Rate, OrUnlimited, "what one core can stream from here"},
     SLOT(core_bytes_per_s)},
    {{"total_bandwidth", Rate, OrUnlimited, "what all the cores of one copy can"},
     SLOT(total_bytes_per_s)},
};

const Field<Tlb> tlb_table[] = {
    {{"entries", Count, Required, "pages mapped at once"}, SLOT(entries)},
    {{"ways", Count, OrFull, "entries in a set"}, SLOT(ways)},
    {{"page", Size, PowerOfTwo, "what one entry maps"}, SLOT(page_bytes)},
    {{"miss", Time, Required, "the cost of a miss"}, SLOT(miss_s)},
    {{"blocking", Flag, 0, "whether a miss stops the core"}, SLOT(blocking)},
};

}  // namespace

std::span<const Field<Machine>> machine_fields() { return machine_table; }
std::span<const Field<CacheLevel>> cache_fields() { return cache_table; }
std::span<const Field<Tlb>> tlb_fields() { return tlb_table; }

}  // namespace loopcast
