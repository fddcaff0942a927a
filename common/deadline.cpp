#include "common/deadline.hpp"

#include <algorithm>
#include <csignal>

namespace loopcast {
namespace {

volatile std::sig_atomic_t is_interrupted = 0;

}  // namespace

double Deadline::left_s() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  return was_interrupted() ? 0 : std::max(0.0, budget_s_ - elapsed.count());
}

void pass_deadlines_on_interrupt() {
  const auto note = [](int signal) {
    is_interrupted = 1;
    std::signal(signal, SIG_DFL);
  };
  // A job that a shell started in the background is not meant to hear Ctrl-C.
  if (std::signal(SIGINT, note) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

bool was_interrupted() { return is_interrupted != 0; }

std::string why_stopped() {
  return was_interrupted() ? "the search was interrupted" : "the time budget ended";
}

}  // namespace loopcast
