#include "sim/exec/bookings.hpp"

namespace loopcast::exec {
namespace {

constexpr std::uint64_t kShortestWaitingTurn = 1 << 14;

}  // namespace

bool Bookings::prepare(const Thread& thread) {
  if (!waiting_.empty() && waits_[thread.number]) catch_up();
  const bool may_wait = turns_.length(thread.number) >= kShortestWaitingTurn && state_.team > 1 &&
                        steady_ && !state_.sampling && !team_.racing();
  if (!may_wait) catch_up();
  return may_wait;
}

void Bookings::add(Thread& thread, std::uint64_t work, bool waits) {
  if (!waits) {
    catch_up();
    return book({&thread, work});
  }
  state_.memory->end_turn();
  waiting_.push_back({&thread, work});
  waits_.resize(state_.threads.size());
  waits_[thread.number] = true;
}

void Bookings::catch_up() {
  for (const Turn& turn : waiting_) {
    book(turn);
    waits_[turn.thread->number] = false;
  }
  waiting_.clear();
}

void Bookings::book(const Turn& turn) {
  const Segment& segment = meter_.read(*turn.thread);
  clocks_.run(*turn.thread, segment);
  turns_.observe(turn.thread->number, turn.work, segment);
  if (clocks_.overdue()) team_.settle();
}

}  // namespace loopcast::exec
