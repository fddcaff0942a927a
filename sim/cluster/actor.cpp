#include "sim/cluster/actor.hpp"

#include <fmt/format.h>

namespace loopcast::cluster {
namespace {

using engine::smpi::Refusal;
using engine::smpi::World;
using executing::Arena;
using executing::Port;

}  // namespace

Actor::Actor(Stage& stage, int rank)
    : stage_(stage),
      rank_(rank),
      port_(stage.processes.port(rank)),
      calls_(*this, stage.handles, stage.network, stage.placement.nodes[rank]) {}

long Actor::near(long address) const {
  const auto lies_in = [&](std::uint64_t first, std::uint64_t bytes) {
    return static_cast<std::uint64_t>(address) - first < bytes;
  };
  if (lies_in(Arena::base, stage_.processes.arena_bytes()))
    return address + stage_.processes.shift(rank_);
  const std::span<std::byte> all = stage_.processes.all();
  if (address == 0 || address == probes::bottom || address == probes::in_place ||
      lies_in(executing::address_of(all.data()), all.size()))
    return address;
  throw Refusal{"is given an address that is not of the program's own data",
                "check its arguments; copy what a library keeps into a variable first"};
}

long Actor::far(long address) const {
  const long own = address - stage_.processes.shift(rank_);
  return static_cast<std::uint64_t>(own) - Arena::base < stage_.processes.arena_bytes() ? own
                                                                                        : address;
}

void Actor::resume() { stage_.processes.resume(rank_, place_); }

/// The callback may call MPI itself, in no time.
long Actor::ask(Port::Reply reply, long value) {
  port_.reply = reply;
  port_.value = value;
  for (resume(); port_.request == Port::Request::Call; resume()) {
    port_.value = call_smpi().status;
    port_.reply = Port::Reply::Done;
  }
  if (port_.request == Port::Request::Ended) {
    Result result = stage_.processes.take_result(rank_);
    if (!result.ok) throw RankFailure(std::move(result));
    throw Refusal{"has called a function that ends the program", "see what it printed"};
  }
  World::sleep(port_.now_s);
  return port_.value;
}

long Actor::invoke(long function, const engine::smpi::Words& words) {
  port_.words = words;
  return ask(Port::Reply::Invoke, function);
}

void Actor::note_send(int to, std::uint64_t bytes) {
  stage_.accounts.send(rank_, to, bytes, World::now());
}

void Actor::pause_poll(bool may_skip) {
  World::sleep(stage_.polling.pause_s(streak_, World::now(), World::is_transferring(), may_skip));
  if (stage_.polling.has_waited_for_ever()) throw EndlessPolling();
}

void Actor::compute(double until_s) {
  const double began_s = World::now();
  const double alone_s = std::max(until_s - began_s, 0.0);
  const bool is_idle = Polling::is_idle(streak_, port_.work);
  if (!is_idle) streak_ = {};
  stage_.polling.busy += is_idle ? 0 : 1;
  double left_s = alone_s;
  for (Port::Stream& stream : port_.streams) {
    const double own_s = std::min(stream.alone_s, left_s), before_s = World::now();
    if (own_s <= World::precision) continue;
    World::stream(stage_.placement.memories[rank_], own_s, stream.busy_s * own_s / stream.alone_s);
    stream.delay_s = std::max(World::now() - before_s - own_s, 0.0);
    left_s -= own_s;
  }
  port_.crowding_s = alone_s * (stage_.placement.crowding - 1);
  World::sleep(left_s + port_.crowding_s);
  stage_.polling.busy -= is_idle ? 0 : 1;
  if (!is_idle) stage_.polling.note_progress(World::now());
  stage_.accounts.compute(rank_, began_s, World::now());
  // A thread may have been behind the one that made the last call.
  port_.wait_s = std::max(began_s - until_s, 0.0);
  port_.startup_s = port_.transfer_s = 0;
}

engine::smpi::Calls::Outcome Actor::call_smpi() {
  const int function = port_.function;
  const engine::smpi::Words words = port_.words;
  const int site = stage_.accounts.site(function, port_.file.data(), port_.line);
  try {
    return calls_.make(function, words, port_.fortran, port_.on_first_thread);
  } catch (const Refusal& refusal) {
    const CallResult& call = stage_.accounts.call_at(site);
    throw Error({call.file, call.line},
                fmt::format("on rank {}, {} {}", rank_, call.function, refusal.cause),
                refusal.remedy);
  }
}

void Actor::make_call() {
  site_ = stage_.accounts.site(port_.function, port_.file.data(), port_.line);
  role_ = engine::smpi::role_of(port_.function);
  place_.file = call()->file;
  place_.line = call()->line;
  if (call()->function == "MPI_Init" || call()->function == "MPI_Init_thread") {
    World::sleep(port_.startup_s = stage_.point.machine.network.startup_s);
    if (port_.is_timed) stage_.accounts.start_up(rank_, port_.startup_s);
  }
  const double entered_s = World::now();
  const bool has_read_clock = std::exchange(port_.has_read_clock, false);
  stage_.accounts.enter(rank_, site_, entered_s, port_.is_timed);
  const auto [status, found_nothing] = call_smpi();
  if (found_nothing) pause_poll(has_read_clock);
  if (!found_nothing && role_ != engine::smpi::Role::Local) streak_ = {};
  const double waited_s = stage_.accounts.leave(rank_, World::now(), found_nothing);
  port_.wait_s += waited_s;
  port_.transfer_s = World::now() - entered_s - waited_s;
  port_.value = status;
}

Result Actor::run() {
  for (resume(); port_.request != Port::Request::Ended; resume()) {
    compute(port_.now_s);
    if (port_.request == Port::Request::Call) make_call();
    port_.reply = Port::Reply::Done;
  }
  Result result = stage_.processes.take_result(rank_);
  if (!result.ok) throw RankFailure(std::move(result));
  port_.streams = {};
  compute(port_.now_s);
  stage_.accounts.finish(rank_, result.time_s);
  has_ended_ = true;
  return result;
}

}  // namespace loopcast::cluster
