// Lowering: the program as a whole, statements and sequential loops.
#include <cassert>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/arithmetic.hpp"
#include "workloads/skeleton/lowering.hpp"

namespace loopcast::skeleton {

using ir::Expr;
using ir::Operator;
using ir::Stmt;

Lowering::Lowering(const ir::Program& program, const Options& options, Skeleton& skeleton)
    : program_(program),
      options_(options),
      skeleton_(skeleton),
      out_(skeleton),
      places_(program.variables.size()) {}

void Lowering::fail(const std::string& cause, const std::string& remedy) const {
  throw Error(program_.locate(out_.position), cause, remedy);
}

void Lowering::run() {
  using Source = ir::Variable::Storage;
  assert(program_.driver >= 0 && skeleton_.nodes.empty());
  find_uses();
  out_.may_wrap = program_.integers_wrap;
  has_thread_privates_ = out_.variable();
  skeleton_.thread_privates.push_back(has_thread_privates_);
  out_.assign(has_thread_privates_, out_.constant(1), int_scalar);
  for (const Source kind : {Source::Static, Source::Argument}) {
    for (int id = 0; id < std::ssize(program_.variables); ++id) {
      const ir::Variable& variable = program_.variables[id];
      const bool takes_room = variable.type->is_array() && variable.type->bytes > 0;
      if (variable.storage != kind || !(uses_.mentioned.contains(id) || takes_room)) continue;
      out_.position = variable.position;
      declare(id, uses_.mentioned.contains(id) ? variable.initializer : nullptr,
              kind == Source::Static ? Storage::Origin::Static : Storage::Origin::Argument);
      if (!variable.thread_private) {
        if (kind == Source::Static) static_places_[id] = places_[id];
        continue;
      }
      const Value& own = places_[id].registers;
      skeleton_.thread_privates.insert(skeleton_.thread_privates.end(), own.begin(), own.end());
    }
  }
  call(program_.driver, {});
  assert(frames_.empty() && breaks_.empty() && open_scopes_.empty() && regions_ == 0);
  out_.signal(Signal::Stop);
}

void Lowering::scoped(const std::vector<int>& scopes, int index,
                      const std::function<void()>& body) {
  const int scope = index < std::ssize(scopes) ? scopes[index] : -1;
  if (scope < 0 || !timed_) return body();
  out_.signal(Signal::Enter, scope);
  open_scopes_.push_back(scope);
  body();
  open_scopes_.pop_back();
  out_.signal(Signal::Leave, scope);
}

void Lowering::leave_for(const Target& target) {
  for (std::size_t depth = open_scopes_.size(); depth > target.open_scopes; --depth) {
    out_.signal(Signal::Leave, open_scopes_[depth - 1]);
  }
  out_.jump(target.label);
}

void Lowering::give_back(const Stmt& stmt) {
  const bool last = frames_.back().last == &stmt;
  if (stmt.expr) {
    Value result = value(*stmt.expr);
    Value& kept = frames_.back().result;
    if (last && kept.empty()) {
      for (Register& part : result) part = out_.freeze(part);
      kept = std::move(result);
    } else {
      while (kept.size() < result.size()) kept.push_back(out_.variable());
      write({kept}, result, stmt.expr->type);
    }
  }
  if (!last) leave_for(frames_.back().exit);
}

void Lowering::statement(const Stmt& stmt) {
  if (stmt.position.line > 0) out_.position = stmt.position;
  switch (stmt.kind) {
    case Stmt::Kind::Block:
      for (const Stmt& part : stmt.body) statement(part);
      return;
    case Stmt::Kind::Expression:
      value(*stmt.expr);
      return;
    case Stmt::Kind::Declare:
      if (program_.variables[stmt.variable].storage == ir::Variable::Storage::Static) return;
      return declare(stmt.variable, stmt.expr, Storage::Origin::Local);
    case Stmt::Kind::If:
      return out_.branch(
          truth(stmt.expr), [&] { statement(stmt.body[0]); }, [&] { statement(stmt.body[1]); });
    case Stmt::Kind::Loop:
      return loop(stmt, false);
    case Stmt::Kind::Break:
      return leave_for(breaks_.back());
    case Stmt::Kind::Continue:
      return leave_for(continues_.back());
    case Stmt::Kind::Return:
      return give_back(stmt);
    case Stmt::Kind::Directive:
      return directive(stmt);
    case Stmt::Kind::Timed:
      out_.signal(Signal::Start);
      timed_ = true;
      statement(stmt.body[0]);
      timed_ = false;
      out_.signal(Signal::Stop);
      return;
  }
}

bool Lowering::is_counted(const Stmt& stmt) {
  if (!stmt.loop.counted) return false;
  const ir::CountedLoop& header = *stmt.loop.counted;
  const ir::Variable& counter = program_.variables[header.counter];
  if (lives_in_memory(header.counter) || ir::has_side_effects(header.step) ||
      ir::has_side_effects(header.limit)) {
    return false;
  }
  const auto limit = ir::integer_value(header.limit);
  const auto step = ir::integer_value(header.step);
  // An unsigned counter that falls past zero wraps, and some loops count on that.
  const bool falls = step.value_or(0) < 0;
  const bool rises_to_limit =
      header.compare == Operator::Less || header.compare == Operator::LessEqual;
  const bool never_below = header.compare == Operator::GreaterEqual && limit == 0;
  const bool goes_round = counter.type->bytes < 4 && header.compare == Operator::NotEqual;
  // So does a narrow one whose step can take it past the end of its type.
  if (step != 1 && step != -1 && (counter.type->bytes < 4 || (!counter.type->is_signed && limit))) {
    const std::int64_t beyond = limit.value_or(0) + step.value_or(0) +
                                (header.compare == Operator::Less      ? -1
                                 : header.compare == Operator::Greater ? 1
                                                                       : 0);
    if (!limit || !step || ir::wrap_to(*counter.type, beyond) != beyond) return false;
  }
  return counter.type->is_signed || !(never_below || goes_round || (falls && rises_to_limit));
}

void Lowering::loop_body(const Stmt& body) {
  continues_.push_back({out_.new_label(), open_scopes_.size()});
  statement(body);
  out_.place_label(continues_.back().label);
  continues_.pop_back();
}

void Lowering::counted_loop(const Stmt& stmt, bool simd) {
  const ir::CountedLoop& header = *stmt.loop.counted;
  const ir::TypePtr& type = program_.variables[header.counter].type;
  // Threads that share a counter by mistake still count on their own, as compiled code does.
  const bool shared = std::exchange(in_region_, false);
  statement(stmt.body[0]);
  in_region_ = shared;
  Loop loop{
      .id = stmt.loop.id,
      .counter = place({.kind = Expr::Kind::Variable, .id = header.counter}).registers.front(),
      .counter_type = scalar_of(*type),
      .compared_as = scalar_of(*header.limit->type),
      .compare = header.compare,
      .simd = simd};
  const Register first = out_.last_assigned(loop.counter);
  const bool reads_memory = ir::any_expr(header.limit, [&](const Expr& part) {
    return part.kind == Expr::Kind::Index || part.kind == Expr::Kind::Dereference ||
           (part.kind == Expr::Kind::Variable && lives_in_memory(part.id));
  });
  const Register limit = out_.freeze(scalar(header.limit));
  loop.limit = reads_memory ? out_.variable() : limit;
  if (reads_memory) out_.assign(loop.limit, limit);
  loop.step = out_.freeze(hidden(header.step));
  if (header.first->kind == Expr::Kind::Integer && header.limit->kind == Expr::Kind::Integer &&
      header.step->kind == Expr::Kind::Integer) {
    const std::int64_t trips = trip_count(header.first->integer, header.limit->integer,
                                          header.step->integer, header.compare);
    if (trips >= 0) loop.constant_trips = trips;
  }
  out_.position = stmt.position;
  const auto values = reads_memory ? std::nullopt : sure_values(stmt, first, limit, loop.step);
  out_.loop(loop, [&] {
    if (values) out_.sweep(loop.counter, *values);
    loop_body(stmt.body[1]);
    if (reads_memory) out_.assign(loop.limit, scalar(header.limit));
  });
}

void Lowering::general_loop(const Stmt& stmt) {
  statement(stmt.body[0]);
  check_direction(stmt);
  const Register go_on = out_.variable();
  const auto test = [&](bool skip) {
    out_.assign(go_on, stmt.loop.condition && !skip ? truth(stmt.loop.condition) : out_.constant(1),
                int_scalar);
  };
  test(stmt.loop.tests_last);
  out_.position = stmt.position;
  out_.loop({.id = stmt.loop.id, .condition = go_on, .in_team = in_region_}, [&] {
    loop_body(stmt.body[1]);
    if (stmt.loop.advance) value(*stmt.loop.advance);
    test(false);
  });
}

void Lowering::loop(const Stmt& stmt, bool simd) {
  scoped(options_.scope_of_loop, stmt.loop.id, [&] {
    breaks_.push_back({out_.new_label(), open_scopes_.size()});
    is_counted(stmt) ? counted_loop(stmt, simd) : general_loop(stmt);
    out_.place_label(breaks_.back().label);
    breaks_.pop_back();
  });
}

}  // namespace loopcast::skeleton
