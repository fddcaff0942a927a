// Which ranks run each statement of a loop nest, and what they read there.
#pragma once

#include "workloads/spmd/reductions.hpp"
#include "workloads/spmd/slice.hpp"

namespace loopcast::spmd {

/// An access, with where it happens.
struct Reference {
  Access access;
  Owners owners;  ///< It is made by the ranks that are all of these.
  LoopChain loops;
  int statement = 0;
  bool local = false;      ///< Those ranks own the element.
  bool inspected = false;  ///< An inspector finds the element, and a table gives its place.
  bool sifted = false;     ///< Only the ranks of a node's `any_of` make it.
};

/// One statement. The owner of an element runs its assignment, and whatever only leads up to it.
struct Node {
  const Stmt* stmt = nullptr;
  Owners guards;                      ///< Only these ranks enter it.
  std::vector<Owners> any_of;         ///< Of those, only the ranks that are one of these.
  std::optional<Owner> reduced;       ///< Each rank runs only its own iterations of this loop.
  std::vector<Reference> references;  ///< Its own, or all of them if it has no children.
  std::vector<Node> children;         ///< By `Stmt::body`.
  bool accumulates = false;

  /// Whether it passes the test, or any node below it does.
  bool any(const std::function<bool(const Node&)>& test) const;
};

struct Nest {
  const Stmt* root = nullptr;
  Uses uses;
  std::vector<Accumulator> accumulators;
  Node tree;
  bool elementwise = false;
  /// Its inspector's findings follow in closed form, so a simulation need not watch each read.
  bool closed_form = false;

  bool accumulates(int variable) const;
  /// Those of all nodes, in the order of the text.
  std::vector<const Reference*> references() const;
};

/// Puts what follows the look-ups at the top of a loop's body, as in a = from[edge], into a block,
/// so that the ranks that own nothing there can pass over it.
void group_after_lookups(const ir::Program& program, const std::vector<Array>& arrays, Stmt& body);

Nest analyze(const Context& context, const Stmt& root, bool elementwise);

/// Whether no rank reads another's element after the nest may have changed it.
bool can_exchange_first(const Context& context, const Nest& nest);

/// Whether `outer`, a loop around the nest, may assign an element of `array` that the nest reads.
bool may_change_reads(const Context& context, const Stmt& outer, const Nest& nest, int array);

/// Whether what `stmt` changes is distributed, accumulated, or of no use after it.
bool is_contained(const Context& context, const Nest& nest, const Stmt& stmt);

/// The least or greatest value in the nest, in terms of what the nest does not change.
std::optional<Linear> extreme(const Nest& nest, const LoopChain& loops, Linear value,
                              bool greatest);

/// For a subscript e % m with a constant m: e and m. For any other: itself and 0.
std::pair<Linear, Index> unwrapped(const Linear& subscript);

}  // namespace loopcast::spmd
