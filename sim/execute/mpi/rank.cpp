#include "sim/execute/mpi/rank.hpp"

#include <unistd.h>

#include "common/text.hpp"
#include "workloads/build/mpi_interface.hpp"

namespace loopcast::executing {
namespace {

using engine::smpi::Words;

/// Above the number of functions in MPI 3.1 that give an error code.
constexpr std::size_t most_functions = 400;
constexpr std::uint64_t block_alignment = 64;

Rank& rank_of(Execution& run) {
  if (run.rank != nullptr) return *run.rank;
  throw Error(run.where(), "the program calls MPI, but has no call of MPI_Init in its own sources",
              "give the source that has it as an input too, or build its library with loopcast-cc");
}

[[gnu::noinline]] int forward(std::size_t hook, const Words& words) {
  return guarded([&](Execution& run) {
    return rank_of(run).call(static_cast<int>(hook / 2), hook % 2 == 1, words);
  });
}

/// It takes more words than any function has. Those beyond the caller's mean nothing.
template <std::size_t hook_number, class... Word>
int entry(Word... words) {
  return forward(hook_number, {words...});
}

template <std::size_t... hook_numbers, std::size_t... word_numbers>
std::vector<void*> entries(std::index_sequence<hook_numbers...> /*hooks*/,
                           std::index_sequence<word_numbers...> /*words*/) {
  using Entry = int (*)(std::tuple_element_t<word_numbers, Words>...);
  return {reinterpret_cast<void*>(static_cast<Entry>(&entry<hook_numbers>))...};
}

int dummy_buffer(Execution& run, std::size_t bytes, void** address) {
  const std::span<std::byte> dummy = rank_of(run).place.dummy;
  if (bytes > dummy.size())
    throw Error(run.where(), "the dummy buffer cannot be so large", "ask for less");
  *address = dummy.data();
  return 0;
}

int name_host(Execution& run, char* name, std::size_t bytes) {
  std::snprintf(name, bytes, "node%d", run.rank != nullptr ? run.rank->place.node : 0);
  return 0;
}

}  // namespace

Rank::Rank(Execution& run, const RankPlace& given)
    : place(given),
      run_(run),
      port_(*given.port),
      traffic_(run.point.machine, run.point.settings.threads, given.memory_sharers) {
  run.rank = this;
  run.date_seed = place.seed;
  run.before_clock = [this] { catch_up(); };
  run.scheduler.on_turn = std::bind_front(&MemoryTraffic::add, &traffic_);
  if (const build::Symbol* block = run.point.build->find(std::string(probes::fortran_block) + "_"))
    fortran_block_ = static_cast<long>(block->address);
}

/// Outside a parallel region, the threads that are idle wait for the same cause.
void Rank::spend(double seconds, int site, int cause, ThreadState state) {
  if (seconds <= 0) return;
  run_.node().clocks.spend(run_.thread().number, seconds, site, cause, state);
  if (run_.scheduler.roster.active == 1)
    run_.node().stats.sites[site][node::Statistics::FirstCause + cause] +=
        seconds * (run_.point.settings.threads - 1);
}

void Rank::serve(Port::Reply reply) {
  const Words words = port_.words;
  const double began_s = run_.scheduler.now();
  long value = port_.value;
  if (reply == Port::Reply::Allocate) {
    value = static_cast<long>(address_of(run_.allocate(
        value, block_alignment, false, run_.scheduler.tree.array_map.named("(MPI)"))));
  } else if (reply == Port::Reply::Release) {
    run_.release(pointer_to(value));
  } else {
    ++depth_;
    ++run_.thread().uninterruptible;
    run_.invoke(control().link, false, [&] {
      value = pointer_to<int(long, long, long, long, long, long)>(value)(
          words[0], words[1], words[2], words[3], words[4], words[5]);
    });
    run_.scheduler.pause();
    --run_.thread().uninterruptible;
    --depth_;
  }
  port_.value = value;
  port_.now_s = run_.scheduler.now() - began_s;
  if (depth_ == 0) callbacks_s_ += port_.now_s;
}

void Rank::ask(Port::Request request) {
  std::uint64_t work = 0;
  for (const Thread& thread : run_.scheduler.threads) work += thread.work;
  port_.work = work - std::exchange(work_, work);
  port_.now_s = run_.scheduler.now();
  for (port_.request = request;; port_.request = Port::Request::Returned) {
    sem_post(&port_.to_cluster);
    TEMP_FAILURE_RETRY(sem_wait(&port_.to_rank));
    if (port_.reply == Port::Reply::Done) break;
    serve(port_.reply);
  }
  if (depth_ > 0) return;
  traffic_.settle(port_, [&](int site, double delay_s) {
    spend(delay_s, site, cost::MemoryBandwidth, ThreadState::Running);
  });
  const int site = run_.call().site;
  spend(port_.crowding_s, site, cost::Oversubscription, ThreadState::Running);
  for (const auto& [seconds, cause] :
       {std::pair<double, std::string_view>(port_.startup_s, "start-up"),
        {port_.wait_s, wait_cause},
        {port_.transfer_s - std::exchange(callbacks_s_, 0), transfer_cause}}) {
    if (seconds > 0)
      spend(seconds, site, run_.node().cause_named(cause), ThreadState::Synchronizing);
  }
}

void Rank::catch_up() {
  port_.has_read_clock = true;
  if (depth_ == 0 && (traffic_.describe(port_) || place.is_crowded)) ask(Port::Request::CatchUp);
}

int Rank::call(int function, bool fortran, Words words) {
  run_.scheduler.pause();
  if (!std::exchange(has_shared_image_, true)) run_.arena.share_image();
  if (depth_ == 0) {
    if (run_.scheduler.roster.active > 1) {
      run_.scheduler.await_order();
      run_.node().team.settle();
    }
    traffic_.describe(port_);
  }
  for (long& word : words) {
    const long offset = fortran && fortran_block_ != 0 ? word - fortran_block_ : -1;
    if (offset == probes::FortranBottom) word = probes::bottom;
    if (offset == probes::FortranInPlace) word = probes::in_place;
    if (offset == probes::FortranNoStatus || offset == probes::FortranNoStatuses) word = 0;
  }
  const auto [known, added] = places_.try_emplace(control().link);
  if (added) known->second = run_.where();
  port_.line = known->second.line;
  port_.file[known->second.file.copy(port_.file.data(), port_.file.size() - 1)] = 0;
  port_.function = function;
  port_.fortran = fortran;
  port_.on_first_thread = run_.thread().number == 0;
  port_.is_timed = run_.scheduler.tree.sites[run_.call().site].timed;
  port_.words = words;
  ask(Port::Request::Call);
  return static_cast<int>(port_.value);
}

std::vector<Hook> mpi_hooks() {
  const std::vector<void*> all = entries(std::make_index_sequence<2 * most_functions>(),
                                         std::make_index_sequence<std::tuple_size_v<Words>>());
  std::vector<Hook> hooks{constant_hook("MPI_Pcontrol"), constant_hook("mpi_pcontrol_"),
                          hook<dummy_buffer>("loopcast_dummy_buffer"),
                          hook<name_host>("gethostname")};
  for (std::size_t index = 0; const build::MpiFunction& function : build::mpi_functions()) {
    const std::string name(function.name);
    hooks.insert(hooks.end(), {{name, all.at(index)},
                               {"P" + name, all.at(index)},
                               {lower_case(name) + "_", all.at(index + 1)}});
    index += 2;
  }
  return hooks;
}

}  // namespace loopcast::executing
