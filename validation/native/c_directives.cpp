// Writes OpenMP directives, with what the settings override.
#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cctype>
#include <set>

#include "validation/native/c_statements.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::native {
namespace {

using ir::Expr;
using ir::Operator;
using ir::Stmt;
using Kind = ir::Directive::Kind;

/// The loops that a For or Simd directive applies to, outermost first.
std::vector<const Stmt*> associated_loops(const Stmt& stmt) {
  if (!is_directive(stmt, Kind::For) && !is_directive(stmt, Kind::Simd)) return {};
  return ir::collapsed_loops(stmt);
}

bool is_counter(const ir::ExprPtr& expr, int counter) {
  return expr->kind == Expr::Kind::Variable && expr->id == counter;
}

/// Whether the first slot of a counted loop does more than set the counter.
bool has_other_work(const Stmt& loop) {
  const Stmt& slot = ir::sole_statement(loop.body[0]);
  const int counter = loop.loop.counted->counter;
  if (slot.kind == Stmt::Kind::Declare) return slot.variable != counter || !slot.expr;
  return slot.kind != Stmt::Kind::Expression || slot.expr->kind != Expr::Kind::Assign ||
         !is_counter(slot.expr->operands[0], counter) ||
         is_counter(loop.loop.counted->first, counter);
}

}  // namespace

const Stmt* StatementWriter::combined_loop(const Stmt& region) {
  const Stmt& inner = ir::sole_statement(region.body[0]);
  return region.directive.combined && is_directive(inner, Kind::For) ? &inner : nullptr;
}

std::string StatementWriter::data_clauses(const Stmt& stmt) {
  const ir::Directive& directive = stmt.directive;
  const std::set<int> declared_inside = ir::declared_in(stmt);
  std::string clauses;
  const auto add = [&](const char* clause, const std::vector<int>& ids) {
    for (const int id : std::set<int>(ids.begin(), ids.end())) {
      if (declared_inside.contains(id)) continue;
      clauses += fmt::format(" {}({})", clause, c_.variable_name(id));
    }
  };
  std::vector<int> privates = directive.privates;
  for (const Stmt* loop : associated_loops(stmt)) std::erase(privates, loop->loop.counted->counter);
  add("private", privates);
  add("firstprivate", directive.first_privates);
  add("lastprivate", directive.last_privates);
  add("copyprivate", directive.copy_privates);
  for (const ir::Reduction& reduction : directive.reductions) {
    std::string item = c_.variable_name(reduction.variable);
    if (reduction.length) {
      item += fmt::format("[{} : {}]", reduction.first ? c_.text(reduction.first) : "0",
                          c_.text(reduction.length));
    }
    clauses += fmt::format(" reduction({} : {})", ir::spelling(reduction.op), item);
  }
  if (directive.collapse > 1 && !is_numbered(stmt))
    clauses += fmt::format(" collapse({})", directive.collapse);
  return clauses;
}

std::string StatementWriter::schedule_clause(const Stmt& stmt) {
  std::string schedule = stmt.directive.schedule;
  std::string chunk = stmt.directive.chunk ? c_.text(stmt.directive.chunk) : "";
  const auto override_with = [&](const LoopSettings& settings) {
    if (settings.schedule) schedule = *settings.schedule;
    if (settings.schedule) chunk.clear();  // The source's chunk went with the source's schedule.
  };
  const auto own = settings_.loops.find(associated_loops(stmt)[0]->loop.id);
  override_with(settings_.all_loops);
  if (own != settings_.loops.end()) override_with(own->second);
  if (settings_.all_loops.chunk) chunk = std::to_string(*settings_.all_loops.chunk);
  if (own != settings_.loops.end() && own->second.chunk) chunk = std::to_string(*own->second.chunk);

  if (schedule.empty() || schedule == "auto") schedule = "static";
  if (schedule == "runtime") schedule = "dynamic";  // As libgomp does without OMP_SCHEDULE.
  return fmt::format(" schedule({}{}{})", schedule, chunk.empty() ? "" : ", ", chunk);
}

std::string StatementWriter::for_construct(const Stmt& stmt) {
  if (is_dealt(stmt)) return "for schedule(static, 1)" + data_clauses(stmt);
  const bool simd = stmt.directive.simd && !is_numbered(stmt);
  return (simd ? "for simd" : "for") + schedule_clause(stmt) + data_clauses(stmt);
}

std::string StatementWriter::region_clauses(const Stmt& stmt) {
  const ir::Directive& directive = stmt.directive;
  std::string team = directive.thread_count ? c_.text(directive.thread_count) : "";
  const auto override_with = [&](const Stmt& inner) {
    const auto own = settings_.loops.find(inner.loop.id);
    if (own != settings_.loops.end() && own->second.threads) {
      team = std::to_string(*own->second.threads);
    }
  };
  for (const Stmt* code : ir::reached_code(program_, stmt)) ir::for_each_stmt(*code, override_with);
  std::string clauses = data_clauses(stmt);
  if (directive.condition)
    clauses += fmt::format(" if(parallel : {})", c_.text(directive.condition));
  if (!team.empty()) clauses += fmt::format(" num_threads({})", team);
  return clauses;
}

void StatementWriter::canonical_header(const Stmt& loop, const std::string& first) {
  const ir::CountedLoop& header = *loop.loop.counted;
  const std::string counter = c_.variable_name(header.counter);
  const Stmt& slot = ir::sole_statement(loop.body[0]);
  const bool declares = slot.kind == Stmt::Kind::Declare && !has_other_work(loop);
  const auto step = ir::integer_value(header.step);
  const bool falls = step && *step < 0;
  const Operator compare = header.compare != Operator::NotEqual ? header.compare
                           : falls                              ? Operator::Greater
                                                                : Operator::Less;
  position_ = loop.position;
  line(fmt::format(
      "for ({} = {}; {} {} {}; {} {}) {{",
      declares ? c_.declare(*program_.variables[header.counter].type, counter) : counter, first,
      counter, ir::spelling(compare), c_.text(header.limit), counter,
      falls ? fmt::format("-= {}", -*step) : "+= " + c_.text(header.step)));
}

void StatementWriter::canonical_loop(const Stmt& stmt, const std::string& construct,
                                     const std::string& each_iteration) {
  const std::vector<const Stmt*> loops = associated_loops(stmt);
  std::vector<std::string> firsts;
  line("{");
  for (const Stmt* loop : loops) {
    const ir::CountedLoop& header = *loop->loop.counted;
    firsts.push_back(c_.text(header.first));
    if (!has_other_work(*loop)) continue;
    // OpenMP allows nothing else in the first slot, so it runs beforehand.
    statement(loop->body[0]);
    firsts.back() = fmt::format("lc_first_{}", loop->loop.id);
    line(fmt::format("__auto_type {} = {};", firsts.back(), c_.variable_name(header.counter)));
  }
  if (is_numbered(stmt)) {
    numbered_loop(stmt, firsts, construct, each_iteration);
    return line("}");
  }
  position_ = stmt.position;
  line("#pragma omp " + construct);
  for (std::size_t at = 0; at < loops.size(); ++at) canonical_header(*loops[at], firsts[at]);
  if (!each_iteration.empty()) line(each_iteration);
  statement(loops.back()->body[1]);
  for (std::size_t at = 0; at <= loops.size(); ++at) line("}");
}

void StatementWriter::end_region() {
  if (settings_.pool == ThreadPool::PerLoop && facts_.timed[function_]) line("lc_drop_pool();");
}

void StatementWriter::region(const Stmt& stmt) {
  const Stmt* loop = combined_loop(stmt);
  ++region_depth_;
  if (loop != nullptr && combines(*loop) && !is_numbered(*loop)) {
    canonical_loop(*loop, "parallel " + for_construct(*loop) + region_clauses(stmt), "");
  } else {
    line("#pragma omp parallel" + region_clauses(stmt));
    braced(stmt.body[0]);
  }
  --region_depth_;
  end_region();
}

/// The IR keeps no `read`, `write` or `capture` clause, so the statement's form decides.
void StatementWriter::atomic(const Stmt& stmt) {
  const Stmt& inner = ir::sole_statement(stmt.body[0]);
  if (inner.kind != Stmt::Kind::Expression || inner.expr->kind != Expr::Kind::Assign) {
    line("#pragma omp critical(lc_atomic)");
    return braced(inner);
  }
  const Expr& assign = *inner.expr;
  const std::string target = c_.text(assign.operands[0]);
  const ir::ExprPtr& value = ir::without_casts(assign.operands[1]);
  std::string clause = "update";
  std::string text = c_.bare(inner.expr);
  const auto side = [&](int index) {
    const std::string plain = c_.text(ir::without_casts(value->operands[index]));
    return plain == target ? plain : c_.text(value->operands[index]);
  };
  if (assign.op == Operator::None) {
    const bool is_lvalue = root_variable(*value) >= 0 || value->kind == Expr::Kind::Index ||
                           value->kind == Expr::Kind::Dereference;
    const int root = root_variable(*assign.operands[0]);
    if (value->kind == Expr::Kind::Binary && (side(0) == target || side(1) == target)) {
      text = fmt::format("{} = {} {} {}", target, side(0), ir::spelling(value->op), side(1));
    } else if (value->kind == Expr::Kind::Assign) {
      clause = "capture";
      text = target + " = " + c_.bare(value);
    } else if (is_lvalue && root >= 0 && facts_.variables[root].home == Home::Stack) {
      clause = "read";
      text = target + " = " + c_.bare(value);
    } else {
      clause = "write";
    }
  }
  line("#pragma omp atomic " + clause);
  line(text + ";");
}

void StatementWriter::directive(const Stmt& stmt) {
  const ir::Directive& directive = stmt.directive;
  const std::string nowait = directive.nowait ? " nowait" : "";
  switch (directive.kind) {
    case Kind::Parallel:
      return region(stmt);
    case Kind::For:
      return canonical_loop(stmt, for_construct(stmt) + nowait, "");
    case Kind::Simd:
      return canonical_loop(stmt, "simd" + data_clauses(stmt), "");
    case Kind::Barrier:
      return line("#pragma omp barrier");
    case Kind::Atomic:
      return atomic(stmt);
    case Kind::Single:
      line("#pragma omp single" + data_clauses(stmt) + nowait);
      break;
    case Kind::Master:
      line("#pragma omp master");
      break;
    case Kind::Critical:
      line(critical_pragma(directive));
      break;
    default:
      assert(false && "a function with any other construct is unsupported");
  }
  braced(stmt.body[0]);
}

std::string StatementWriter::critical_pragma(const ir::Directive& directive) {
  std::string name = directive.name;  // That of a lock may be any expression.
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; },
      '_');
  return name.empty() ? "#pragma omp critical" : fmt::format("#pragma omp critical(_{})", name);
}

}  // namespace loopcast::native
