// A stack of its own for each simulated thread, so that one thread of the host can run them all.
#pragma once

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
    context_ = boost::context::detail::make_fcontext(pointer_to(stack + bytes), bytes, start);
  }

  /// Returns when another switches back to this.
  void switch_to(Fiber& other) {
    assert(other.context_ != nullptr);
    target_ = &other;
    save(boost::context::detail::jump_fcontext(other.context_, this));
  }

 private:
  static Fiber& save(boost::context::detail::transfer_t from) {
    Fiber& last = *static_cast<Fiber*>(from.data);
    last.context_ = from.fctx;
    return last;
  }

  static void start(boost::context::detail::transfer_t from) { save(from).target_->body_(); }

  boost::context::detail::fcontext_t context_ = nullptr;
  Fiber* target_ = nullptr;
  void (*body_)() = nullptr;
};

}  // namespace loopcast::executing
