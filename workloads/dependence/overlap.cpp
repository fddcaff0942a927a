#include "workloads/dependence/overlap.hpp"

#include <algorithm>

namespace loopcast::dependence {
namespace {

/// The most dimensions that a flattened subscript is split into.
constexpr int max_splits = 3;

/// The shortest unknown stride by which `value` multiplies something that changes, or 0.
Poly unknown_stride(const Symbols& symbols, const Poly& value) {
  Poly shortest;
  for (const auto& term : value.terms()) {
    if (term.first.size() < 2) continue;
    const int moving = *std::ranges::max_element(
        term.first, [&](int a, int b) { return symbols[a].home < symbols[b].home; });
    const Poly stride = value.coefficient(moving);
    if (symbols.home(stride) >= symbols[moving].home) continue;
    if (shortest == 0 || stride.degree() < shortest.degree()) shortest = stride;
  }
  return shortest;
}

// isl cannot multiply two unknowns. With value = q * stride + r, either q is -1, 0 or 1 and r makes
// up for it, or r spans two strides.
Poly is_zero(Symbols& symbols, const Poly& value, Bound bound, int splits = max_splits) {
  const Poly stride = splits > 0 ? unknown_stride(symbols, value) : 0;
  if (stride == 0) return symbols.equal(value, 0);
  const auto [quotient, rest] = value.divide(stride);
  if (quotient == 0) return symbols.equal(value, 0);
  Poly cases = 0;
  for (const int laps : {0, 1, -1}) {
    cases = symbols.either(cases,
                           symbols.both(is_zero(symbols, quotient - laps, bound, splits - 1),
                                        is_zero(symbols, rest + stride * laps, bound, splits - 1)));
  }
  if (bound == Bound::Must) return cases;
  for (const int sign : {1, -1}) {
    const Poly far = symbols.both(symbols.at_least(rest * sign, stride * 2),
                                  symbols.at_least(rest * sign, stride * -2));
    cases = symbols.either(cases, far);
  }
  return cases;
}

bool comparable_by_steps(const Address& a, const Address& b) {
  const std::size_t common = std::min(a.steps.size(), b.steps.size());
  for (std::size_t at = 0; at < common; ++at) {
    const Step& x = a.steps[at];
    const Step& y = b.steps[at];
    if (x.stride != y.stride || x.record != y.record || x.record == Step::overlaid) return false;
    if (x.record >= 0 && x.index != y.index) break;
  }
  const std::size_t first = std::min<std::size_t>(common, 1);
  return stays_inside(a, first) && stays_inside(b, first);
}

}  // namespace

Reference Reference::with(Substitution& change) const {
  Reference changed = *this;
  changed.guard = change(guard);
  for (Poly& subscript : changed.address.row) subscript = change(subscript);
  for (Step& step : changed.address.steps) {
    step.index = change(step.index);
    step.stride = change(step.stride);
    if (step.extent) step.extent = change(*step.extent);
  }
  return changed;
}

bool stays_inside(const Address& address, std::size_t first) {
  return std::all_of(address.steps.begin() + first, address.steps.end(),
                     [](const Step& step) { return step.declared || step.record >= 0; });
}

Poly within_extents(Symbols& symbols, const Address& address, std::size_t first) {
  Poly inside = 1;
  for (std::size_t at = first; at < address.steps.size(); ++at) {
    const Step& step = address.steps[at];
    // An array of one element at the end of a struct is often longer than it says.
    if (step.declared && step.extent && (at == 0 || address.steps[at - 1].record == -1)) {
      inside = symbols.both(inside, symbols.within(step.index, *step.extent));
    }
  }
  return inside;
}

Poly same_row(Symbols& symbols, const Address& a, const Address& b) {
  Poly same = 1;
  for (std::size_t at = 0; at < std::min(a.row.size(), b.row.size()); ++at) {
    same = symbols.both(same, symbols.equal(a.row[at], b.row[at]));
  }
  return same;
}

Poly same_place(Symbols& symbols, const Reference& a, const Reference& b, Bound bound) {
  const Address& x = a.address;
  const Address& y = b.address;
  Poly same = same_row(symbols, x, y);
  if (comparable_by_steps(x, y)) {
    for (std::size_t at = 0; at < std::min(x.steps.size(), y.steps.size()) && same != 0; ++at) {
      same = symbols.both(same, is_zero(symbols, x.steps[at].index - y.steps[at].index, bound));
    }
    return same;
  }
  if (bound == Bound::May) {
    same = symbols.all({same, within_extents(symbols, x, 1), within_extents(symbols, y, 1)});
  }
  const Poly distance = byte_offset(x) - byte_offset(y);
  const std::int64_t bytes = a.access->bytes;
  if (const auto elements = distance.divide_exactly(bytes); elements && bytes == b.access->bytes) {
    return symbols.both(same, is_zero(symbols, *elements, bound));
  }
  return symbols.both(same, symbols.within(distance + bytes - 1, bytes + b.access->bytes - 1));
}

}  // namespace loopcast::dependence
