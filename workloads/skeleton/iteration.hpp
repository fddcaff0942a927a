// One iteration of a loop, executed symbolically: each value as a polynomial in what the iteration
// starts from.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::skeleton {

/// The symbols of its polynomials are the numbers of atoms.
class Iteration {
 public:
  /// A value that is no polynomial in others.
  struct Atom {
    Register holder = no_register;  ///< A register that holds it, if it is invariant or a head.
    bool invariant = false;
    bool head = false;         ///< What `holder` was left with by the iteration before.
    bool by_counter = false;   ///< It depends on the loop's counter.
    bool loaded = false;       ///< It depends on what this iteration read from an array.
    std::set<Register> heads;  ///< The carried registers that it depends on.
  };

  struct Visit {
    Step* step = nullptr;
    Polynomial value;    ///< Its result; for a Load or Store, its address.
    bool direct = true;  ///< It is in no inner loop.
  };

  Iteration(const Skeleton& skeleton, Node& loop);

  const Atom& atom(int number) const { return atoms_[number]; }
  /// All that a polynomial depends on, as one atom.
  Atom summary(const Polynomial& value) const;
  Polynomial at_head(Register source);
  Polynomial at_end(Register source);
  /// Whether every path through the iteration assigns it.
  bool always_assigns(Register target) const;

  std::vector<Visit> visits;
  std::set<Register> written, carried, by_counter;
  bool counter_steers = false;  ///< It feeds a branch, a bound, a size or a tracked store.
  bool exits = false;
  int period = 1;  ///< Of remainders such as t % 2, which do not count as `by_counter`.

 private:
  struct Binding {
    Polynomial value;
    bool certain = true;  ///< Every path from the head has assigned it.
  };
  using Bindings = std::map<Register, Binding>;

  Polynomial make(Atom atom);
  Polynomial read(Register source);
  void write(Register target, const Polynomial& value);
  void forget(Register target);
  void join(const Bindings& other);
  bool is_periodic(const Step& step, const Polynomial& a, const Polynomial& b);
  Polynomial result_of(const Step& step);
  void walk(std::vector<Node>& nodes, bool direct);

  const Skeleton& skeleton_;
  const Loop& loop_;
  std::vector<Atom> atoms_;
  std::map<Register, Polynomial> heads_;
  Bindings bindings_;
  std::multimap<int, Bindings> jumps_;  ///< By label.
  std::set<int> stored_places_;
};

}  // namespace loopcast::skeleton
