#include "common/child.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "common/file_descriptor.hpp"

namespace loopcast {

Child::Child(const std::function<void()>& body, int stop_signal, double time_limit_s)
    : stop_signal_(stop_signal), time_limit_s_(time_limit_s) {
  const pid_t parent = getpid();
  std::fflush(nullptr);  // Or both processes would print what is buffered.
  id_ = fork();
  if (id_ < 0)
    throw Error({}, "cannot start a process: " + last_system_error(), "run fewer jobs at once");
  if (id_ > 0) return;
  // The parent's handlers, and its destructors, are about the parent's state.
  for (const int signal : {SIGINT, SIGTERM, SIGABRT, SIGSEGV, SIGFPE, SIGILL, SIGBUS, SIGCHLD})
    std::signal(signal, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, stop_signal);
  if (getppid() == parent) [&]() noexcept { body(); }();
  _exit(0);
}

Child::~Child() {
  if (id_ == 0) return;
  kill(id_, stop_signal_);
  wait();
}

int Child::enforce_time_limit() {
  assert(id_ != 0);  // A signal to process 0 would go to our whole group.
  constexpr double longest_wait_s = 60;
  double left_s = longest_wait_s;
  if (time_limit_s_ > 0 && !timed_out_) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    left_s = std::clamp(time_limit_s_ - elapsed.count(), 0.0, longest_wait_s);
    timed_out_ = left_s == 0;
    if (timed_out_) kill(id_, stop_signal_);
  }
  return static_cast<int>(left_s * 1000) + 1;
}

Ending Child::wait() {
  assert(id_ != 0);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  id_ = 0;
  Ending ending = ending_of(status);
  ending.timed_out = timed_out_;
  return ending;
}

Ending ending_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {128 + WTERMSIG(wait_status), WTERMSIG(wait_status)};
  return {WEXITSTATUS(wait_status)};
}

std::string to_string(const Ending& ending) {
  if (ending.timed_out) return "was stopped at its time limit";
  if (ending.signal == 0) return fmt::format("exited with status {}", ending.status);
  return fmt::format("was ended by signal {} ({})", ending.signal, strsignal(ending.signal));
}

}  // namespace loopcast
