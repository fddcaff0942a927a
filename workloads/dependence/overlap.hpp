// When two references to one region touch the same bytes.
#pragma once

#include "workloads/dependence/model.hpp"

namespace loopcast::dependence {

/// An access, with its address and its guard in the terms of the loop that is being studied.
struct Reference {
  const Access* access = nullptr;
  int number = -1;  ///< Its place in `Model::accesses`.
  Address address;
  Poly guard;

  int region() const { return address.region; }
  Reference with(Substitution& change) const;
};

/// Still in the model's own terms.
inline Reference reference_to(const Model& model, int number) {
  const Access& access = model.accesses[number];
  return {&access, number, access.address, access.guard};
}

/// Products of unknown sizes leave a gap between the two.
enum class Bound {
  May,   ///< It holds whenever they overlap.
  Must,  ///< They overlap whenever it holds.
};

/// Leaves the guards aside. Pointers from different rows of a table are taken to be apart.
Poly same_place(Symbols& symbols, const Reference& a, const Reference& b, Bound bound);

/// Whether C keeps every step from `first` on inside the element that the steps before it chose.
bool stays_inside(const Address& address, std::size_t first);

/// What C requires of the subscripts of declared arrays, from the step `first` on.
Poly within_extents(Symbols& symbols, const Address& address, std::size_t first);

/// Whether they come through the same entry of a table of pointers; 1 where there is no table.
Poly same_row(Symbols& symbols, const Address& a, const Address& b);

}  // namespace loopcast::dependence
