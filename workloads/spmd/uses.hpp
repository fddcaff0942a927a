// Which variables a statement reads and writes, and which values are still wanted after it.
#pragma once

#include <map>

#include "workloads/spmd/code.hpp"

namespace loopcast::spmd {

/// Stands for the random numbers' state, and for memory behind a pointer that was not traced.
inline constexpr int hidden_state = -1;

struct Uses {
  Variables read, written, declared;
  Variables exposed;   ///< It may be read before the statement has set it.
  Variables killed;    ///< Scalars that are certainly set.
  bool jumps = false;  ///< A break, continue or return leaves the statement.

  /// For a loop's body: the variables through which one iteration may hand a value to the next.
  Variables carried() const;
};

Uses uses_of(const ir::Program& program, const Stmt& stmt);
Uses uses_of(const ir::Program& program, const ExprPtr& expr);

bool overlap(const Variables& a, const Variables& b);
/// Whether it loads an element or a member, rather than only computing an address.
bool reads_memory(const ExprPtr& expr);
/// Whether writes to these variables leave the value alone.
bool is_unchanged(const Linear& value, const Variables& written);
inline bool has_loop(const Stmt& stmt) { return has_stmt(stmt, Stmt::Kind::Loop); }
/// Whether the header of the counted loop changes nothing but its counter.
bool only_counts(const ir::Program& program, const Stmt& loop);

/// For every statement below `root`, the variables whose values may be read after it.
using Liveness = std::map<const Stmt*, Variables>;
Liveness find_liveness(const ir::Program& program, const Stmt& root, const Variables& at_end);

}  // namespace loopcast::spmd
