#include "sim/execute/process/subnormals.hpp"

#ifdef __x86_64__
#include <ucontext.h>
#include <x86intrin.h>
#endif

#include <algorithm>
#include <csignal>
#include <utility>

#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {
#ifdef __x86_64__
namespace {

constexpr unsigned subnormal_operand = 0x2, its_mask = 0x100;  ///< In MXCSR.
constexpr long long trap_flag = 0x100;
constexpr int uncounted_steps = 12000, counted_steps = 3000, most_steps = 40000;
constexpr std::uint64_t most_turns_between_samples = 256;

struct Sample {
  enum { Idle, Armed, Stepping, Done } state = Idle;
  int all = 0, own = 0, arithmetic = 0, met = 0;  ///< Steps.
} sample;
volatile bool is_paused = false;
struct sigaction old_fault, old_trap;

bool is_program(const mcontext_t& machine) {
  return static_cast<std::uint64_t>(machine.gregs[REG_RIP]) - Arena::base < Arena::base;
}

/// Whether it is an addition, product, quotient or root of SSE or AVX.
bool is_arithmetic(const unsigned char* code) {
  while (*code == 0x66 || *code == 0xf2 || *code == 0xf3 || (*code & 0xf0) == 0x40) ++code;
  const int length = *code == 0x0f   ? 1
                     : *code == 0xc5 ? 2
                     : *code == 0xc4 ? 3
                     : *code == 0x62 ? 4
                                     : 0;
  if (length == 0) return false;
  const int map = length > 2 ? code[1] & 7 : 1, operation = code[length];
  const bool is_fused = operation >= 0x96 && operation <= 0xbf && (operation & 0xf) >= 6;
  return map == 1 ? operation == 0x51 || operation == 0x58 || operation == 0x59 ||
                        operation == 0x5c || operation == 0x5e
                  : map == 2 && is_fused;
}

void on_operand(int signal, siginfo_t* details, void* context) {
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  const unsigned status = machine.fpregs->mxcsr;
  if ((status & (subnormal_operand | its_mask)) != subnormal_operand ||
      details->si_code != FPE_FLTUND)
    return old_fault.sa_sigaction(signal, details, context);
  machine.fpregs->mxcsr |= its_mask;
  if (sample.state != Sample::Armed || !is_program(machine)) return;
  sample.state = Sample::Stepping;
  is_paused = false;
  machine.gregs[REG_EFL] |= trap_flag;
}

void on_step(int signal, siginfo_t* details, void* context) {
  if (details->si_code != TRAP_TRACE) return old_trap.sa_sigaction(signal, details, context);
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  sample.own += is_program(machine) ? 1 : 0;
  if (sample.own > uncounted_steps) {
    sample.met += (machine.fpregs->mxcsr & subnormal_operand) != 0 ? 1 : 0;
    sample.arithmetic +=
        is_program(machine) && is_arithmetic(pointer_to<unsigned char>(machine.gregs[REG_RIP])) ? 1
                                                                                                : 0;
  }
  machine.fpregs->mxcsr &= ~subnormal_operand;
  if (++sample.all >= most_steps || sample.own >= uncounted_steps + counted_steps)
    sample.state = Sample::Done;
  if (sample.state == Sample::Stepping && !is_paused) return;
  machine.gregs[REG_EFL] &= ~trap_flag;
  machine.fpregs->mxcsr |= subnormal_operand;
}

/// In front of the handlers for crashes.
bool handle_signals() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  action.sa_sigaction = on_operand;
  sigaction(SIGFPE, &action, &old_fault);
  action.sa_sigaction = on_step;
  return sigaction(SIGTRAP, &action, &old_trap) == 0;
}

}  // namespace

void Subnormals::arm() {
  if (sample.state == Sample::Idle && turns_ >= next_sample_) sample.state = Sample::Armed;
  [[maybe_unused]] static const bool handles = handle_signals();
  if (sample.state == Sample::Armed) _mm_setcsr(_mm_getcsr() & ~its_mask);
}

void Subnormals::watch() {
  arm();
  is_paused = false;
  if (sample.state == Sample::Stepping) __writeeflags(__readeflags() | trap_flag);
}

void Subnormals::pause() {
  is_paused = true;
  if (sample.state == Sample::Armed) _mm_setcsr(_mm_getcsr() | its_mask);
}

std::optional<double> Subnormals::end_turn(double instructions, bool only_counted) {
  pause();
  if (sample.state == Sample::Done) {
    const double share = std::min(sample.met / std::max<double>(sample.arithmetic, 1), 1.0);
    share_ = samples_++ == 0 ? share : (share_ + share) / 2;
    next_sample_ = turns_ + 1 + std::min(2 * turns_, most_turns_between_samples);
    sample = {};
  }
  instructions_ += instructions;

  const unsigned status = _mm_getcsr();
  if ((status & subnormal_operand) == 0) {
    if (!only_counted) instructions_ = 0;
    return {};
  }
  _mm_setcsr(status & ~subnormal_operand);
  ++turns_;
  if (samples_ == 0) return 0;
  return share_ * std::exchange(instructions_, 0);
}
#else  // No program is executed on such a host.
void Subnormals::arm() {}
void Subnormals::watch() {}
void Subnormals::pause() {}
std::optional<double> Subnormals::end_turn(double, bool) { return {}; }
#endif

}  // namespace loopcast::executing
