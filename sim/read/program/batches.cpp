#include "sim/read/program/batches.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {
namespace {

using skeleton::Op;
using skeleton::plus_times;
using skeleton::Scalar;

constexpr std::int64_t fewest_trips = 4;
constexpr std::int64_t most_trips = 256;
constexpr std::size_t most_instructions = 512;
/// Sums and multiples of so small a stride cannot overflow within a batch.
constexpr std::int64_t largest_stride = std::int64_t{1} << 44;

bool is_access(const Instruction& one) {
  return one.op == Opcode::Access || one.op == Opcode::Follow;
}

template <class Stored>
void copy_out(const unsigned char* from, std::int64_t stride, std::span<std::int64_t> to) {
  for (std::int64_t& value : to) {
    Stored stored = 0;
    std::memcpy(&stored, from, sizeof stored);
    value = stored;
    from += stride;
  }
}

}  // namespace

bool suits_batches(std::span<const Instruction> body) {
  const auto accesses = std::ranges::count_if(body, is_access);
  return accesses > 0 && accesses <= cost::Source::most && body.size() <= most_instructions &&
         std::ranges::all_of(body, [](const Instruction& one) {
           return one.op <= Opcode::Evaluate || one.op == Opcode::Load || is_access(one);
         });
}

Batches::Batches(Process& process) : process_(process) {
  for (const LoopCode& loop : process.code.loops) {
    if (loop.batch.size() == 0) continue;
    lists_.resize(std::max<std::size_t>(lists_.size(), loop.batch.size() * most_trips));
    stamps_.resize(process.code.registers.size());
    values_.resize(stamps_.size());
  }
}

inline bool Batches::set(int number, const Values& values) {
  stamps_[number] = stamp_;
  Values& kept = values_[number];
  kept.first = values.first;
  kept.stride = values.stride;
  kept.list = values.list;
  return values.stride < largest_stride && values.stride > -largest_stride;
}

inline std::int64_t* Batches::new_list() { return std::exchange(free_list_, free_list_ + trips_); }

template <class Compute>
bool Batches::fill(const Instruction& one, Compute&& compute) {
  std::int64_t* const list = new_list();
  for (std::int64_t at = 0, trips = trips_; at < trips; ++at) list[at] = compute(at);
  return set(one.result, {.list = list});
}

/// a + b * factor, on pointers.
inline bool Batches::scale(const Instruction& one, std::int64_t factor) {
  const Values a = values_of(one.a);
  const Values b = values_of(one.b);
  if (a.list == nullptr && b.list == nullptr) {
    return set(one.result,
               {plus_times(a.first, b.first, factor), plus_times(a.stride, b.stride, factor)});
  }
  if (a.list == nullptr && a.stride == 0)
    return fill(one, [&](std::int64_t at) { return plus_times(a.first, b.list[at], factor); });
  return fill(one, [&](std::int64_t at) { return plus_times(a[at], b[at], factor); });
}

/// The usual operations on integers, each in a loop of its own. It fails if a value is negative or
/// too large for a signed type, and then leaves them to `skeleton::evaluate`.
bool Batches::evaluate_quickly(const Instruction& one, const Values& a, const Values& b) {
  using Word = std::uint64_t;
  const Scalar type = one.step->type;
  const bool is_signed = type.kind == Scalar::Kind::Signed;
  const Word mask = ~Word{0} >> (64 - 8 * type.bytes);
  const auto each = [&, a, b](auto&& compute) {
    Word seen = 0;
    std::int64_t* const list = free_list_;
    for (std::int64_t at = 0, trips = trips_; at < trips; ++at) {
      const Word x = a[at], y = b[at], result = compute(x, y);
      seen |= x | y | result;
      list[at] = static_cast<std::int64_t>(result & mask);
    }
    return (!is_signed || seen <= mask / 2) && set(one.result, {.list = new_list()});
  };
  const bool is_fixed = b.list == nullptr && b.stride == 0 && b.first > 0;
  switch (one.step->op) {
    case Op::Add:
      return each(std::plus());
    case Op::Subtract:
      return each(std::minus());
    case Op::Multiply:
      return each([=](Word x, Word y) {
        return __builtin_mul_overflow(x, y, &x) && is_signed ? ~Word{0} : x;
      });
    case Op::BitAnd:
      return each(std::bit_and());
    case Op::BitXor:
      return each(std::bit_xor());
    case Op::ShiftRight:
      return each([](Word x, Word y) { return x >> (y & 63); });
    case Op::Divide:
      return is_fixed && each(std::divides());
    case Op::Remainder:
      return is_fixed && each(std::modulus());
    case Op::Convert:
      return !one.step->from.is_floating() && each([](Word x, Word /*none*/) { return x; });
    default:
      return false;
  }
}

bool Batches::evaluate(const Instruction& one) {
  const skeleton::Step& step = *one.step;
  const Values a = values_of(one.a);
  const Values b = values_of(one.b);
  const Values c = values_of(one.c);
  const bool whole = !step.type.is_floating();
  if (step.op == Op::Convert && whole && step.from.kind == Scalar::Kind::Signed &&
      step.type.kind == Scalar::Kind::Signed && step.from.bytes <= step.type.bytes)
    return set(one.result, a);

  bool fine = true;
  bool wraps = false;
  const auto compute = [&](std::int64_t at) {
    skeleton::Trouble trouble = skeleton::Trouble::None;
    const std::int64_t value = skeleton::evaluate(step, a[at], b[at], c[at], trouble);
    wraps |= trouble == skeleton::Trouble::Wrapped;
    fine &= trouble == skeleton::Trouble::None ||
            (trouble == skeleton::Trouble::Wrapped && step.op != Op::Remainder);
    return value;
  };
  if (a.list == nullptr && b.list == nullptr && c.list == nullptr) {
    const std::int64_t first = compute(0);
    if (a.stride == 0 && b.stride == 0 && c.stride == 0) return fine && set(one.result, {first});
    const bool linear = step.op == Op::Add || step.op == Op::Subtract ||
                        (step.op == Op::Multiply && (a.stride == 0 || b.stride == 0));
    // If both ends are in a signed type's range, so is all between.
    if (linear && step.type.kind == Scalar::Kind::Signed) {
      compute(trips_ - 1);
      const std::int64_t stride = plus_times(compute(1), first, -1);
      if (!wraps) return fine && set(one.result, {first, stride});
    }
  }
  return (whole && evaluate_quickly(one, a, b)) || (fill(one, compute) && fine);
}

inline bool Batches::load(const Instruction& one) {
  const Scalar type = one.step->type;
  const Values from = values_of(one.a);
  Objects& objects = process_.objects;
  const bool plain = type.bytes == 8 || (type == skeleton::int_scalar);
  if (from.list == nullptr && plain) {
    const auto [values, stride] =
        objects.values_along(*one.step, from.first, from.stride, from.stride == 0 ? 1 : trips_);
    if (values == nullptr) return false;
    std::int64_t only = 0;
    const std::span to = from.stride == 0 ? std::span<std::int64_t>(&only, 1)
                                          : std::span<std::int64_t>(new_list(), trips_);
    type.bytes == 8 ? copy_out<std::int64_t>(values, stride, to)
                    : copy_out<std::int32_t>(values, stride, to);
    return set(one.result, from.stride == 0 ? Values{only} : Values{.list = to.data()});
  }
  bool fine = true;
  fill(one, [&](std::int64_t at) {
    fine = fine && objects.values_along(*one.step, from[at], 0, 1).first != nullptr;
    return fine ? objects.load(*one.step, from[at]) : 0;
  });
  return fine;
}

/// As `Interpreter::access` does, for each iteration.
inline bool Batches::access(const Instruction& one) {
  const Values pointers = values_of(one.a);
  const auto tag = static_cast<cost::Request>(one.immediate);
  const cost::Request leap = one.op == Opcode::Follow ? cost::next_slot : 0;
  std::int64_t last = registers_[one.c];
  const cost::Prefetcher prefetcher = process_.prefetcher;
  const auto request_at = [&](std::uint64_t address) {
    const std::int64_t before = std::exchange(last, static_cast<std::int64_t>(address));
    const bool leaps = !prefetcher.is_near(last - before);
    return address << cost::address_shift | (tag + (-static_cast<cost::Request>(leaps) & leap));
  };
  Objects::Window window = process_.objects.window(pointers[0], one.target);
  cost::Source& source = sources_.emplace_back();
  if (pointers.list == nullptr && prefetcher.is_near(pointers.stride)) {
    if (!window.holds(pointers.first) || !window.holds(pointers[trips_ - 1])) return false;
    source.stream = {window.address(pointers.first), pointers.stride, tag};
    source.first = request_at(source.stream.address);
    last = static_cast<std::int64_t>(source.stream.address_at(trips_ - 1));
  } else {
    auto* const requests = reinterpret_cast<cost::Request*>(new_list());
    for (std::int64_t at = 0, trips = trips_; at < trips; ++at) {
      const std::int64_t pointer = pointers[at];
      if (!window.holds(pointer)) [[unlikely]] {
        window = process_.objects.window(pointer, one.target);
        if (!window.holds(pointer)) return false;
      }
      requests[at] = request_at(window.address(pointer));
    }
    source.requests = requests;
  }
  if (one.b != 0) updates_.push_back(sources_.size() - 1);
  return leap == 0 || set(one.c, {last});
}

inline bool Batches::perform(const Instruction& one) {
  switch (one.op) {
    case Opcode::Move:
      return set(one.result, values_of(one.a));
    case Opcode::Offset:
      return scale(one, 1);
    case Opcode::Index:
      return scale(one, one.immediate);
    case Opcode::Load:
      return load(one);
    case Opcode::Access:
    case Opcode::Follow:
      return access(one);
    default:
      return evaluate(one);
  }
}

std::int64_t Batches::run(const LoopCode& loop, Thread& thread) {
  std::int64_t* const r = thread.registers.data();
  trips_ = std::min(r[loop.left] - r[loop.window], most_trips);
  if (trips_ < fewest_trips || --resting_ >= 0) return 0;
  const std::int64_t accesses = loop.work - 1;
  if (trips_ * accesses > cost::RequestBuffer::capacity)
    trips_ = cost::RequestBuffer::capacity / accesses;
  if (static_cast<std::uint64_t>(trips_ * loop.work) > thread.room())
    trips_ = static_cast<std::int64_t>(thread.room()) / loop.work;
  if (trips_ < fewest_trips) return 0;

  ++stamp_;
  registers_ = r;
  free_list_ = lists_.data();
  sources_.clear();
  updates_.clear();
  const auto body = loop.batch.of(process_.code.instructions);
  if (!set(loop.counter, {r[loop.counter], r[loop.step]}) ||
      !std::ranges::all_of(body, [&](const Instruction& one) { return perform(one); })) {
    resting_ = trips_;
    return 0;
  }
  process_.port.memory->gather(sources_, trips_);
  for (std::int64_t at = 0; at < trips_ && !updates_.empty(); ++at) {
    for (const std::size_t source : updates_) process_.port.memory->update(sources_[source].at(at));
  }
  for (const Instruction& one : body) {
    const int written = one.op == Opcode::Follow ? one.c : one.result;
    if (one.op != Opcode::Access) r[written] = values_[written][trips_ - 1];
  }
  r[loop.counter] += r[loop.step] * (trips_ - 1);
  r[loop.left] -= trips_ - 1;
  thread.counters[loop.iterations] += trips_;
  thread.work += trips_ * loop.work;
  return trips_;
}

}  // namespace loopcast::reading
