// Puts probes around the chosen scopes and around every place where a thread may wait.
#include "validation/native/c_profiled.hpp"

#include <fmt/core.h>

#include "workloads/ir/walk.hpp"

namespace loopcast::native {
namespace {

using ir::Stmt;
using Kind = ir::Directive::Kind;

int shared_loop_id(const Stmt& shared_loop) {
  int id = -1;
  ir::for_each_stmt(shared_loop, [&](const Stmt& inner) { id = id < 0 ? inner.loop.id : id; });
  return id;
}

/// The loops directly inside `stmt`, or `stmt` itself.
void add_outer_loops(const Stmt& stmt, std::vector<int>& ids) {
  if (stmt.kind == Stmt::Kind::Loop) return ids.push_back(stmt.loop.id);
  for (const Stmt& child : stmt.body) add_outer_loops(child, ids);
}

class ProfiledWriter : public StatementWriter {
 public:
  ProfiledWriter(ExpressionWriter& expressions, const Settings& settings)
      : StatementWriter(expressions, settings), is_phase_(program_.loop_count) {}

 private:
  void function_body(const Stmt& body) override {
    const int scope = facts_.scopes.of_function[function_];
    if (scope >= 0) line(fmt::format("LC_PROBE(lc_routine, -1, {});", scope));
    statement(body);
  }

  void serial_loop(const Stmt& stmt) override {
    const int id = stmt.loop.id;
    const int scope = facts_.scopes.of_loop[id];
    if (scope < 0 && (!is_phase_[id] || region_depth_ > 0)) return natural_loop(stmt, "");
    std::vector<int> inner;
    add_outer_loops(stmt.body[1], inner);
    // The phases of a time step. Their probes stop by themselves if they prove too frequent.
    if (scope >= 0 && inner.size() > 1) {
      for (const int phase : inner) is_phase_[phase] = true;
    }
    line("{");
    line(fmt::format("LC_PROBE(lc_loop_{0}, {0}, {1});", id, scope));
    counted(id, [&](const std::string& count) { natural_loop(stmt, count); });
    line("}");
  }

  /// The count stays in a register, so that the loop compiles as it does without it.
  template <typename Write>
  void counted(int id, const Write& write) {
    line(fmt::format("LC_COUNT(lc_count_{0}, {0});", id));
    write(fmt::format("++lc_count_{}.iterations;", id));
  }

  void shared_loop(const Stmt& stmt) {
    line("{");
    counted(shared_loop_id(stmt), [&](const std::string& count) {
      canonical_loop(stmt, for_construct(stmt) + " nowait", count);
    });
    line("}");
  }

  void barrier() {
    line("lc_wait();");
    line("#pragma omp barrier");
    line("lc_run();");
  }

  void probe_loop(const Stmt& shared) {
    const int id = shared_loop_id(shared);
    line(fmt::format("LC_PROBE(lc_loop_{0}, {0}, {1});", id, facts_.scopes.of_loop[id]));
  }

  void probed_region(const Stmt& stmt) {
    const Stmt* loop = combined_loop(stmt);
    line("{");
    if (loop != nullptr) probe_loop(*loop);
    line(fmt::format("lc_fork({});",
                     loop != nullptr ? facts_.scopes.of_loop[shared_loop_id(*loop)] : -1));
    line("#pragma omp parallel" + region_clauses(stmt));
    line("{");
    line("lc_region_begin();");
    ++region_depth_;
    loop != nullptr ? shared_loop(*loop) : statement(stmt.body[0]);
    --region_depth_;
    line("lc_region_end();");
    line("}");
    end_region();
    line("lc_join();");
    line("}");
  }

  /// Waiting lasts from the directive to its body, and from the body's end to the directive's.
  void guarded(const Stmt& stmt, const std::string& pragma, bool waits_after) {
    line("lc_wait();");
    line(pragma);
    line("{");
    line("lc_run();");
    statement(stmt.body[0]);
    if (waits_after) line("lc_wait();");
    line("}");
    if (waits_after) line("lc_run();");
  }

  void directive(const Stmt& stmt) override {
    const ir::Directive& directive = stmt.directive;
    if (!facts_.timed[function_]) return StatementWriter::directive(stmt);
    if (directive.kind == Kind::Parallel) return probed_region(stmt);
    if (directive.kind == Kind::Barrier) return barrier();
    if (directive.kind == Kind::Critical) return guarded(stmt, critical_pragma(directive), false);
    if (directive.kind == Kind::Single && !directive.nowait) {
      return guarded(stmt, "#pragma omp single" + data_clauses(stmt), true);
    }
    if (directive.kind != Kind::For) return StatementWriter::directive(stmt);
    line("{");
    probe_loop(stmt);
    shared_loop(stmt);
    if (!directive.nowait) barrier();
    line("}");
  }

  std::vector<bool> is_phase_;  ///< By loop id.
};

}  // namespace

std::unique_ptr<StatementWriter> make_profiled_writer(ExpressionWriter& expressions,
                                                      const Settings& settings) {
  return std::make_unique<ProfiledWriter>(expressions, settings);
}

}  // namespace loopcast::native
