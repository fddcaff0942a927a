// A stack of its own for each simulated thread, so that one thread of the host can run them all.
#pragma once

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include <boost/context/detail/fcontext.hpp>
#include <cassert>
#include <cstdint>

#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {

/// A stack with the place at which its code stopped. Each simulated thread has one, which the
/// scheduler sets up with `prepare`. The first `switch_to` it starts its body, and each later one
/// continues where it switched away. The fiber does not own the stack's memory.
///
/// Nothing ever unwinds a fiber: a program that ends or fails is simply not resumed. That is why
/// this is not Boost's own `fiber`.
class Fiber {
 public:
  /// A fiber that is never prepared stands for the stack that calls its `switch_to`.
  Fiber() = default;

  /// `body` must not return.
  void prepare(std::uint64_t stack, std::uint64_t bytes, void (*body)()) {
    body_ = body;
    bottom_ = pointer_to(stack);
    bytes_ = bytes;
    context_ = boost::context::detail::make_fcontext(pointer_to(stack + bytes), bytes, start);
  }

  /// Returns when another switches back to this.
  void switch_to(Fiber& other) {
    assert(other.context_ != nullptr);
    target_ = &other;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack_, other.bottom_, other.bytes_);
#endif
    save(boost::context::detail::jump_fcontext(other.context_, this));
  }

 private:
  static Fiber& save(boost::context::detail::transfer_t from) {
    Fiber& last = *static_cast<Fiber*>(from.data);
    last.context_ = from.fctx;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(last.target_->fake_stack_, &last.bottom_, &last.bytes_);
#endif
    return last;
  }

  static void start(boost::context::detail::transfer_t from) { save(from).target_->body_(); }

  boost::context::detail::fcontext_t context_ = nullptr;
  Fiber* target_ = nullptr;
  void (*body_)() = nullptr;
  // For AddressSanitizer, which must be told which stack is in use.
  const void* bottom_ = nullptr;
  std::size_t bytes_ = 0;
  [[maybe_unused]] void* fake_stack_ = nullptr;
};

}  // namespace loopcast::executing
