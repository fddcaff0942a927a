// Where the loops of the main file lie in its text, and whether a directive can stand before them.
#pragma once

#include <string>

#include "workloads/transform/tokens.hpp"

namespace loopcast::transform {

/// `program` must outlive it.
class SourceLayout {
 public:
  explicit SourceLayout(const ir::Program& program) : tokens_(program) {}

  /// Why `#pragma omp for` cannot be written before the loop; empty if it can.
  std::string obstacle(const ir::Stmt& loop) const;
  /// Whether only comments lie between the two loops, and the end of the second is plain to see.
  bool are_neighbours(const ir::Stmt& first, const ir::Stmt& second) const;

  /// Whether an update that is written out, not made by a macro, starts here.
  bool starts_statement(const ir::Position& position) const;

  /// Offsets in the text, for a statement that has no obstacle; `end` for one of two neighbours.
  std::size_t start(const ir::Position& statement) const;
  std::size_t end(const ir::Position& loop) const;

 private:
  Tokens tokens_;
};

}  // namespace loopcast::transform
