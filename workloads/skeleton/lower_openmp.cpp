// Lowering: OpenMP's constructs. A region inside an active one has one thread, as by default in
// libgomp.
#include <algorithm>
#include <cassert>
#include <utility>

#include "workloads/ir/directives.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/lowering.hpp"

namespace loopcast::skeleton {

using ir::Directive;
using ir::Expr;
using ir::Stmt;

void Lowering::alone(const Stmt& stmt, const std::function<void()>& body) {
  Directive clauses = stmt.directive;
  if (clauses.kind == Directive::Kind::Simd) clauses.reductions.clear();  // Its lanes come later.
  if (clauses.kind == Directive::Kind::For) {
    for (const Stmt* level : ir::collapsed_loops(stmt)) {
      const ir::CountedLoop& header = *level->loop.counted;
      if (header.first->kind != Expr::Kind::Variable || header.first->id != header.counter)
        clauses.privates.push_back(header.counter);
    }
  }
  const Bindings saved = privatize(clauses, {});
  body();
  copy_out(clauses, saved);
  combine(clauses, saved, -1, false);
  restore(saved);
}

bool Lowering::may_pass_on_threads(const Stmt& region) const {
  const bool may_be_inactive = region.directive.condition || region.directive.thread_count;
  const auto may_get_threads = [&](const Stmt& inner) {
    return is_directive(inner, Directive::Kind::Parallel) &&
           (may_be_inactive || inner.directive.thread_count);
  };
  return std::ranges::any_of(ir::reached_code(program_, region.body[0]), [&](const Stmt* code) {
    return ir::any_stmt(*code, may_get_threads);
  });
}

void Lowering::parallel(const Stmt& stmt) {
  const Directive& clauses = stmt.directive;
  if (regions_ > 0 && allows_nesting_) {
    fail("nested parallel regions with threads of their own cannot be modelled",
         "share out both levels in one region, with collapse");
  }
  const Register threads = clauses.thread_count ? scalar(clauses.thread_count) : no_register;
  const Register wanted = clauses.condition ? truth(clauses.condition) : out_.constant(1);
  const auto without_team = [&] {
    const bool outer = std::exchange(in_team_, false);
    alone(stmt, [&] { statement(stmt.body[0]); });
    in_team_ = outer;
  };
  ++regions_;
  if (in_region_) {
    without_team();
  } else if (may_pass_on_threads(stmt)) {
    const Register size =
        threads != no_register ? threads : out_.act(Op::MaxThreads, int_scalar, true);
    const Register several = out_.compute_long(Op::Less, out_.constant(1), size);
    out_.branch(
        out_.compute(Op::BitAnd, int_scalar, wanted, several), [&] { fork(stmt, threads, wanted); },
        without_team);
  } else {
    fork(stmt, threads, wanted);
  }
  --regions_;
}

void Lowering::fork(const Stmt& stmt, Register threads, Register wanted) {
  const Directive& clauses = stmt.directive;
  const Stmt& body = ir::sole_statement(stmt.body[0]);
  const bool one_loop = is_directive(body, Directive::Kind::For);
  const int loop_id = one_loop ? ir::collapsed_loops(body).front()->loop.id : -1;
  skeleton_.forks = true;
  if (clauses.thread_count) skeleton_.sets_thread_count = true;
  out_.position = stmt.position;
  out_.signal(Signal::Fork, -1, threads, wanted).charged_loop = loop_id;
  in_region_ = in_team_ = true;
  first_private_ = out_.register_count();
  Bindings saved = privatize(clauses, {});
  privatize_thread_privates(saved);
  if (one_loop) {
    out_.position = body.position;
    worksharing(body, clauses.reductions.empty());
  } else {
    statement(body);
  }
  combine(clauses, saved, loop_id, true);
  restore(saved);
  in_region_ = in_team_ = false;
  out_.position = stmt.position;
  out_.signal(Signal::Join, first_private_).charged_loop = loop_id;
}

/// Runs each chunk as a few rectangular blocks of the shared loops, so that its addresses stay
/// affine.
void Lowering::deal_out(const Stmt& stmt, Register ran_last) {
  struct Dimension {
    Register counter, first, step, trips;
    std::optional<Range> values;  ///< Those that the team is sure to give the counter.
  };
  const auto nest = ir::collapsed_loops(stmt);
  const auto integer = [&](Op op, Register a, Register b) { return out_.compute_long(op, a, b); };
  const bool before = std::exchange(out_.costless, true);
  std::vector<Dimension> dimensions;
  Register total = out_.constant(1);
  bool ragged = false;  // The rows differ in length, as in a triangle.
  for (const Stmt* level : nest) {
    const ir::CountedLoop& header = *level->loop.counted;
    out_.position = level->position;
    ir::Variables others;
    for (const Stmt* other : nest)
      others.insert(other != level ? other->loop.counted->counter : -1);
    if (ir::mentions(header.first, others) || ir::mentions(header.limit, others)) {
      if (nest.size() > 2 || level == nest.front()) {
        fail("the bounds of a collapsed loop depend on another of more than two",
             "collapse two loops, or only the rectangular ones");
      }
      ragged = true;
      dimensions.push_back(
          {out_.variable(), out_.variable(), out_.freeze(scalar(header.step)), out_.variable()});
      break;
    }
    const Register first = out_.freeze(scalar(header.first));
    const Register limit = scalar(header.limit);
    const Register step = out_.freeze(scalar(header.step));
    const Register trips = out_.trips(first, limit, step, header.compare);
    dimensions.push_back(
        {out_.variable(), first, step, trips, sure_values(*level, first, limit, step)});
    total = integer(Op::Multiply, total, trips);
  }

  const auto set_counter = [&](std::size_t level, Register done) {
    const Dimension& dimension = dimensions[level];
    out_.assign(dimension.counter,
                integer(Op::Add, dimension.first, integer(Op::Multiply, done, dimension.step)));
    places_[nest[level]->loop.counted->counter] = {{dimension.counter}};
  };

  // A ragged nest is gone through row by row: once to count it, and then to find each chunk.
  const Register row = ragged ? out_.variable() : no_register;
  const Register row_end = ragged ? out_.variable() : no_register;
  const auto rewind = [&] {
    for (const Register cursor : {row, row_end, dimensions[1].trips})
      out_.assign(cursor, out_.constant(0));
  };
  const auto pass_rows_while = [&](const std::function<Register()>& holds) {
    const Dimension& inner = dimensions[1];
    const ir::CountedLoop& header = *nest[1]->loop.counted;
    const Register goes_on = out_.variable();
    out_.assign(goes_on, holds(), int_scalar);
    out_.loop({.condition = goes_on, .costless = true}, [&] {
      set_counter(0, row);
      out_.assign(inner.first, scalar(header.first));
      out_.assign(inner.trips,
                  out_.trips(inner.first, scalar(header.limit), inner.step, header.compare));
      out_.assign(row_end, integer(Op::Add, row_end, inner.trips));
      out_.assign(row, integer(Op::Add, row, out_.constant(1)));
      out_.assign(goes_on, holds(), int_scalar);
    });
  };
  if (ragged) {
    rewind();
    pass_rows_while([&] { return integer(Op::Less, row, dimensions[0].trips); });
    total = out_.freeze(row_end);
    rewind();
  }
  const int loop_id = nest.front()->loop.id;
  const int index = static_cast<int>(skeleton_.schedules.size());
  skeleton_.schedules.push_back(stmt.directive.schedule);
  const Register chunk = stmt.directive.chunk ? scalar(stmt.directive.chunk) : no_register;
  out_.position = nest.front()->position;
  out_.signal(Signal::Share, index, total, chunk).charged_loop = loop_id;

  const Register next = out_.variable();
  const Register end = out_.variable();
  const Register more = out_.variable();
  const auto fetch = [&] { out_.signal(Signal::NextChunk, -1, next, end).charged_loop = loop_id; };
  fetch();
  out_.assign(more, integer(Op::Less, next, end), int_scalar);
  out_.loop({.condition = more, .costless = true}, [&] {
    const Dimension& inner = dimensions.back();
    Register rest = next;
    if (ragged) {
      const auto row_start = [&] { return integer(Op::Subtract, row_end, inner.trips); };
      out_.branch(integer(Op::Less, next, row_start()), rewind);
      pass_rows_while([&] { return integer(Op::LessEqual, row_end, next); });
      rest = integer(Op::Subtract, next, row_start());
    }
    // A block of the nest, as large as the chunk has room for from here on.
    const Register one = out_.constant(1), left = integer(Op::Subtract, end, next);
    const std::size_t top = ragged ? 1 : 0;
    std::vector<std::pair<Register, Register>> block(dimensions.size());  // Starts and trips.
    Register size = one, is_whole = one;
    for (std::size_t level = dimensions.size(); level-- > top;) {
      const Dimension& dimension = dimensions[level];
      const Register done = level == top ? rest : integer(Op::Remainder, rest, dimension.trips);
      if (level > top) rest = integer(Op::Divide, rest, dimension.trips);
      Register trips = size == one ? left : integer(Op::Divide, left, size);
      if (level > 0) trips = integer(Op::Min, trips, integer(Op::Subtract, dimension.trips, done));
      if (is_whole != one) trips = out_.compute(Op::Select, long_scalar, is_whole, trips, one);
      block[level] = {out_.freeze(done), out_.freeze(trips)};
      size = size == one ? block[level].second : integer(Op::Multiply, size, trips);
      if (level > top)
        is_whole = integer(Op::BitAnd, is_whole, integer(Op::Equal, trips, dimension.trips));
    }
    out_.assign(next, integer(Op::Add, next, size));
    const std::function<void(std::size_t)> run = [&](std::size_t level) {
      if (level + 1 < dimensions.size()) {
        const Register done = out_.variable();
        out_.assign(done, block[level].first);
        const Register stop = integer(Op::Add, block[level].first, block[level].second);
        return out_.loop({.counter = done, .limit = stop, .step = one, .costless = true}, [&] {
          set_counter(level, done);
          run(level + 1);
        });
      }
      set_counter(level, block[level].first);
      const Register limit =
          integer(Op::Add, inner.counter, integer(Op::Multiply, block[level].second, inner.step));
      out_.costless = before;
      const Loop loop{.id = loop_id,
                      .counter = inner.counter,
                      .limit = limit,
                      .step = inner.step,
                      .compare = ir::Operator::NotEqual,
                      .simd = stmt.directive.simd,
                      .shared_out = true};
      out_.loop(loop, [&] {
        const auto is_sure = [](const Dimension& each) { return each.values.has_value(); };
        if (std::ranges::all_of(dimensions, is_sure)) {
          for (const Dimension& each : dimensions) out_.sweep(each.counter, *each.values);
        }
        loop_body(nest.back()->body[1]);
      });
      out_.costless = true;
    };
    run(top);
    out_.assign(ran_last, integer(Op::Equal, next, total), int_scalar);
    if (dimensions.size() == 1) {
      fetch();
    } else {
      out_.branch(integer(Op::Equal, next, end), fetch);
    }
    out_.assign(more, integer(Op::Less, next, end), int_scalar);
  });
  out_.costless = before;
}

void Lowering::worksharing(const Stmt& stmt, bool ends_region) {
  const Directive& clauses = stmt.directive;
  const auto nest = ir::collapsed_loops(stmt);
  if (!in_team_) return alone(stmt, [&] { loop(*nest.front(), clauses.simd); });
  const int loop_id = nest.front()->loop.id;
  std::vector<int> counters;
  counters.reserve(nest.size());
  for (const Stmt* level : nest) counters.push_back(level->loop.counted->counter);
  scoped(options_.scope_of_loop, loop_id, [&] {
    const Bindings saved = privatize(clauses, counters);
    const Register ran_last = out_.variable();
    out_.assign(ran_last, out_.constant(0), int_scalar);
    deal_out(stmt, ran_last);
    if (!clauses.last_privates.empty()) {
      out_.branch(ran_last, [&] {
        // The outer counters of a collapsed nest take their last step too.
        for (std::size_t level = 0; level + 1 < nest.size(); ++level) {
          const Register counter = places_[counters[level]].registers.front();
          const Register step = hidden(nest[level]->loop.counted->step);
          out_.assign(counter, out_.compute_long(Op::Add, counter, step));
        }
        copy_out(clauses, saved);
      });
    }
    combine(clauses, saved, loop_id, true);
    restore(saved);
    out_.position = stmt.position;
    if (!clauses.nowait && !ends_region) out_.signal(Signal::Barrier).charged_loop = loop_id;
  });
}

void Lowering::single(const Stmt& stmt) {
  const Register first = out_.variable();
  std::map<int, Register> sources;  // Where the one thread has those that live in memory.
  out_.signal(Signal::Single, -1, first);
  out_.branch(first, [&] {
    alone(stmt, [&] { statement(stmt.body[0]); });
    for (const int variable : stmt.directive.copy_privates) {
      Value parts = places_[variable].registers;
      if (places_[variable].address != no_register) {
        parts = {sources[variable] = out_.variable()};
        out_.assign(parts[0], places_[variable].address, pointer_scalar);
      }
      for (const Register part : parts) out_.act(Op::Publish, long_scalar, false, part);
    }
  });
  if (!stmt.directive.nowait) out_.signal(Signal::Barrier);
  if (sources.empty()) return;
  out_.branch(
      first, [] {},
      [&] {
        for (const auto& [variable, address] : sources)
          copy(places_[variable], {.address = address}, program_.variables[variable].type);
      });
  out_.signal(Signal::Barrier);
}

void Lowering::locked(const LockInfo& lock, const std::function<void()>& body) {
  auto& locks = skeleton_.locks;
  const auto number = static_cast<int>(std::ranges::find(locks, lock) - locks.begin());
  if (number == std::ssize(locks)) locks.push_back(lock);
  out_.signal(Signal::Lock, number);
  body();
  out_.signal(Signal::Unlock, number);
}

/// Threads queue for a scalar. For array elements, the cache model finds who really competes.
void Lowering::atomic(const Stmt& stmt) {
  std::string scalar_name;
  bool element = false, shared_scalar = false;
  ir::for_each_expr(stmt.body[0], [&](const Expr& part) {
    if (part.kind != Expr::Kind::Assign) return;
    const Expr& target = *part.operands[0];
    if (target.kind == Expr::Kind::Variable) {
      const Value& held = places_[target.id].registers;
      const bool is_shared = !held.empty() && held.front() < first_private_;
      if (is_shared || !shared_scalar) scalar_name = program_.variables[target.id].name;
      shared_scalar |= is_shared;
    } else if (ir::any_expr(part.operands[0],
                            [](const Expr& inner) { return inner.kind == Expr::Kind::Index; })) {
      element = true;
    }
  });
  if ((!element || shared_scalar) && in_region_)
    return locked({scalar_name, true}, [&] { statement(stmt.body[0]); });
  out_.act(Op::Atomic, long_scalar, false);
  statement(stmt.body[0]);
}

void Lowering::directive(const Stmt& stmt) {
  const auto body = [&] { statement(stmt.body[0]); };
  switch (stmt.directive.kind) {
    case Directive::Kind::Parallel:
      return parallel(stmt);
    case Directive::Kind::For:
      return worksharing(stmt, false);
    case Directive::Kind::Simd:
      return alone(stmt, [&] { loop(ir::sole_statement(stmt.body[0]), true); });
    case Directive::Kind::Barrier:
      if (in_team_) out_.signal(Signal::Barrier);
      return;
    case Directive::Kind::Single:
      return in_team_ ? single(stmt) : alone(stmt, body);
    case Directive::Kind::Master:
      if (!in_team_) return body();
      return out_.branch(
          out_.compute(Op::Equal, int_scalar, out_.act(Op::ThreadNumber, int_scalar, true),
                       out_.constant(0)),
          body);
    case Directive::Kind::Critical:
      return locked({stmt.directive.name}, body);
    case Directive::Kind::Atomic:
      return atomic(stmt);
    default:
      assert(false && "a function with any other construct is unsupported");
  }
}

}  // namespace loopcast::skeleton
