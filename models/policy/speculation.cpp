#include "models/policy/speculation.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace loopcast::policy {
namespace {

bool is_reduction(Use use) { return use == Use::Sum || use == Use::Product; }

/// Calls `visit` with a value of the element's type. Integers wrap alike, signed or not.
template <class Visit>
void with_type(Element element, const Visit& visit) {
  if (element.floating) return element.bytes == sizeof(float) ? visit(float{}) : visit(double{});
  switch (element.bytes) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    default:
      return visit(std::uint64_t{});
  }
}

/// A copy of known size is one instruction, and not a call.
void assign(Element element, void* to, const void* from) {
  with_type(element, [&]<class T>(T) { std::memcpy(to, from, sizeof(T)); });
}

/// *total = *total + *part, or their product.
void combine(Use kind, Element element, void* total, const void* part) {
  with_type(element, [&]<class T>(T) {
    T a{}, b{};
    std::memcpy(&a, total, sizeof a);
    std::memcpy(&b, part, sizeof b);
    a = static_cast<T>(kind == Use::Sum ? a + b : 1U * a * b);
    std::memcpy(total, &a, sizeof a);
  });
}

}  // namespace

void Speculation::Table::reset(std::size_t marks) {
  slots.assign(std::bit_ceil(std::max<std::size_t>(64, 4 * marks)), nullptr);
}

Speculation::Mark*& Speculation::Table::slot_of(const void* address) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::size_t at = reinterpret_cast<std::uintptr_t>(address) * golden_ratio >> 32;
  for (;; ++at) {
    Mark*& slot = slots[at & (slots.size() - 1)];
    if (slot == nullptr || slot->address == address) return slot;
  }
}

Speculation::Mark& Speculation::Shadow::find(void* address) {
  if (2 * used >= table.slots.size()) {
    table.reset(2 * used);
    for (Mark* mark : in_use()) table.slot_of(mark->address) = mark;
  }
  Mark*& slot = table.slot_of(address);
  if (slot != nullptr) return *slot;
  if (used == marks.size()) marks.push_back(&room.emplace_back());
  slot = marks[used++];
  slot->address = address;
  slot->first = slot->last = slot->last_write = slot->last_exposed_read = never;
  slot->first_write = std::numeric_limits<std::int64_t>::max();
  slot->kind = Use::Read;
  return *slot;
}

void Speculation::begin(int threads) {
  shadows_.resize(std::max(threads, 1));
  for (Shadow& shadow : shadows_) {
    shadow.table.reset(std::exchange(shadow.used, 0));
    shadow.conflict = false;
  }
}

void Speculation::start(Mark& mark, Use use) const {
  if (use == Use::Save) {
    mark.kind = use;
    if (has_memory_) assign(mark.element, mark.value.data(), mark.address);
  } else if (is_reduction(use)) {
    mark.kind = use;
    with_type(mark.element, [&]<class T>(T) {
      const T identity = use == Use::Sum ? 0 : 1;
      std::memcpy(mark.value.data(), &identity, sizeof identity);
    });
  }
}

void* Speculation::access(int thread, std::int64_t iteration, Use use, Element element,
                          void* address) {
  Shadow& shadow = shadows_[thread];
  Mark& mark = shadow.find(address);
  if (mark.first == never) {
    mark.first = iteration;
    mark.element = element;
    start(mark, use);
  }
  // A private copy holds its thread's latest value only if the thread's iterations rise.
  if (iteration < mark.last || element.bytes != mark.element.bytes) shadow.conflict = true;
  mark.last = iteration;
  void* const copy = mark.value.data();
  if (use == Use::Save || mark.kind == Use::Save) {
    if (use != mark.kind) shadow.conflict = true;
    return mark.kind == Use::Save ? address : copy;
  }
  if (is_reduction(mark.kind)) {
    if (use == mark.kind) return copy;
    // The partial result becomes a private copy, unless other iterations have a part in it.
    if (mark.first != iteration) shadow.conflict = true;
    if (has_memory_) combine(mark.kind, mark.element, copy, address);
    mark.kind = Use::Read;
    mark.first_write = mark.last_write = mark.last_exposed_read = iteration;
  }
  const bool exposed = use != Use::Write && mark.last_write != iteration;
  if (exposed) mark.last_exposed_read = iteration;
  if (use == Use::Read) return exposed ? address : copy;
  if (exposed && has_memory_) assign(element, copy, address);
  mark.first_write = std::min(mark.first_write, iteration);
  mark.last_write = iteration;
  return copy;
}

void Speculation::merge(Mark& into, const Mark& other, bool& conflict) {
  conflict = conflict || into.kind != other.kind || into.element.bytes != other.element.bytes;
  if (conflict) return;
  if (is_reduction(into.kind)) {
    combine(into.kind, into.element, into.value.data(), other.value.data());
  } else if (other.last_write > into.last_write) {
    into.value = other.value;
  }
  into.first = std::min(into.first, other.first);
  into.last = std::max(into.last, other.last);
  into.first_write = std::min(into.first_write, other.first_write);
  into.last_write = std::max(into.last_write, other.last_write);
  into.last_exposed_read = std::max(into.last_exposed_read, other.last_exposed_read);
}

Verdict Speculation::end() {
  marked_ = 0;
  bool conflict = false;
  for (const Shadow& shadow : shadows_) {
    marked_ += shadow.used;
    conflict = conflict || shadow.conflict;
  }
  all_.reset(marked_);
  merged_.clear();
  for (const Shadow& shadow : shadows_) {
    for (Mark* mark : shadow.in_use()) {
      if (mark->kind == Use::Save) continue;
      Mark*& known = all_.slot_of(mark->address);
      known != nullptr ? merge(*known, *mark, conflict) : merged_.push_back(known = mark);
    }
  }
  Verdict verdict = conflict ? Verdict::Conflict : Verdict::Independent;
  for (const Mark* mark : merged_) {
    if (mark->first == mark->last) continue;
    if (is_reduction(mark->kind)) verdict = std::max(verdict, Verdict::Reduction);
    if (mark->last_write != never) verdict = std::max(verdict, Verdict::Privatized);
    if (mark->last_exposed_read > mark->first_write) verdict = Verdict::Conflict;
  }
  if (has_memory_) commit_or_restore(verdict);
  return verdict;
}

void Speculation::commit_or_restore(Verdict verdict) {
  if (verdict == Verdict::Conflict) {
    for (const Shadow& shadow : shadows_) {
      for (const Mark* mark : shadow.in_use()) {
        if (mark->kind == Use::Save) assign(mark->element, mark->address, mark->value.data());
      }
    }
    return;
  }
  for (const Mark* mark : merged_) {
    if (is_reduction(mark->kind))
      combine(mark->kind, mark->element, mark->address, mark->value.data());
    if (mark->last_write != never) assign(mark->element, mark->address, mark->value.data());
  }
}

}  // namespace loopcast::policy
