#include "sim/execute/process/traps.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <ctime>

#include "common/error.hpp"
#include "common/file_descriptor.hpp"
#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {
namespace {

constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
constexpr long timer_nanoseconds = 10'000'000;

Traps traps;
timer_t timer;

int timer_signal() { return SIGRTMAX - 1; }

void on_signal(int signal, [[maybe_unused]] siginfo_t* event, [[maybe_unused]] void* context) {
  const int error = errno;
#ifdef __x86_64__
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (signal == SIGSYS) {
    registers[REG_RAX] = traps.system_call(
        event->si_syscall, {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                            registers[REG_R10], registers[REG_R8], registers[REG_R9]});
  } else if (signal == timer_signal()) {
    traps.timer(registers[REG_RIP]);
  } else {
    traps.fault(signal, registers[REG_RIP], address_of(event->si_addr));
  }
#endif
  errno = error;
}

void handle(int signal) {
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  // A handler that never returns would leave its signal blocked.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  sigaddset(&action.sa_mask, timer_signal());
  sigaction(signal, &action, nullptr);
}

std::vector<sock_filter> filter_for(std::span<const long> calls,
                                    std::pair<std::uint64_t, std::uint64_t> code) {
  constexpr std::uint32_t low = offsetof(seccomp_data, instruction_pointer), high = low + 4;
  const auto load = [](std::uint32_t offset) {
    return sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
  };
  const auto jump = [](int test, std::uint64_t value, std::size_t yes, std::size_t no) {
    return sock_filter{static_cast<std::uint16_t>(BPF_JMP | test | BPF_K),
                       static_cast<std::uint8_t>(yes), static_cast<std::uint8_t>(no),
                       static_cast<std::uint32_t>(value)};
  };
  constexpr sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  std::vector<sock_filter> filter{load(offsetof(seccomp_data, nr))};
  for (std::size_t index = 0; index < calls.size(); ++index)
    filter.push_back(jump(BPF_JEQ, calls[index], calls.size() - index, 0));
  filter.push_back(allow);
  // Words have 32 bits here, so each end of the range takes two comparisons.
  filter.insert(
      filter.end(),
      {load(high), jump(BPF_JGT, code.first >> 32, 4, 0), jump(BPF_JEQ, code.first >> 32, 0, 2),
       load(low), jump(BPF_JGE, code.first, 1, 0), allow, load(high),
       jump(BPF_JGT, code.second >> 32, 3, 0), jump(BPF_JEQ, code.second >> 32, 0, 3), load(low),
       jump(BPF_JGE, code.second, 0, 1), allow, BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)});
  return filter;
}

}  // namespace

void set_traps(Traps given, std::span<const long> calls,
               std::pair<std::uint64_t, std::uint64_t> code) {
  traps = std::move(given);
  if (traps.fault) {
    static std::array<char, 1 << 20> stack;
    const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
    sigaltstack(&alternate, nullptr);
    std::ranges::for_each(faults, handle);
  }
  handle(SIGSYS);
  if (traps.timer) handle(timer_signal());
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::vector<sock_filter> filter = filter_for(calls, code);
  const sock_fprog program{static_cast<std::uint16_t>(filter.size()), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    throw Error({},
                "this host has no seccomp, without which a program could change your files: " +
                    last_system_error(),
                "use another host, or --set method=read");
  }
  if (!traps.timer) return;
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = timer_signal();
  const itimerspec period{{0, timer_nanoseconds}, {0, timer_nanoseconds}};
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &period, nullptr);
}

void clear_traps() {
  std::signal(timer_signal(), SIG_IGN);
  if (traps.timer) timer_delete(timer);
  for (const int signal : faults) std::signal(signal, SIG_DFL);
}

bool is_trap_signal(int signal) {
  return signal == SIGSYS || signal == timer_signal() || std::ranges::count(faults, signal) > 0;
}

}  // namespace loopcast::executing
