#include "workloads/rewrite/interchange.hpp"

#include <algorithm>

#include "workloads/c/counted.hpp"
#include "workloads/dependence/reordering.hpp"
#include "workloads/dependence/restrictable.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::rewrite {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Level;
using ir::Stmt;

int times_named(const Stmt& stmt, int variable) {
  int times = 0;
  ir::for_each_expr(stmt, [&](const Expr& part) {
    times += part.kind == Expr::Kind::Variable && part.id == variable ? 1 : 0;
    times += static_cast<int>(std::ranges::count(part.mentions, variable));
  });
  return times;
}

bool is_rectangular(const ir::Program& program, const std::vector<Level>& levels) {
  return std::ranges::all_of(levels, [&](const Level& level) {
    return has_invariant_bounds(program, *level.loop, *levels.front().loop);
  });
}

const std::string& counter_of(const ir::Program& program, const Level& level) {
  return program.variables[level.loop->loop.counted->counter].name;
}

/// Whether a header uses the name of another level's counter for something else, so that the name
/// could change its meaning once the headers move.
bool reuses_names(const Editor& editor, const std::vector<Level>& levels) {
  for (const Level& level : levels) {
    const std::optional<LoopText> text = editor.locate(*level.loop);
    if (!text) return true;
    for (const Level& other : levels) {
      const std::string& name = counter_of(editor.program, other);
      if (&other != &level && (!editor.mentions(name, text->keyword, text->body).empty() ||
                               editor.hides_in_macro(name, text->keyword, text->body)))
        return true;
    }
  }
  return false;
}

/// As in `double sum = 0; for (...) sum += ...; c[i][j] = sum;`
struct Accumulation {
  int sum = -1;
  ExprPtr element;
};

std::optional<Accumulation> accumulation_in(const ir::Program& program, const Level& outer) {
  if (outer.before.size() != 1 || outer.after.size() != 1) return {};
  const auto [sum, first_value] = definition_of(*outer.before[0]);
  const Stmt& store = *outer.after[0];
  if (!first_value || store.kind != Stmt::Kind::Expression ||
      store.expr->kind != Expr::Kind::Assign || store.expr->op != ir::Operator::None ||
      store.expr->operands[0]->kind != Expr::Kind::Index)
    return {};
  const ExprPtr& element = store.expr->operands[0];
  const ir::Variable& variable = program.variables[sum];
  const Stmt& body = outer.loop->body[1];
  const int array = ir::root_variable(element);
  const bool reads_subscripts = ir::any_expr(element, [&](const Expr& part) {
    return part.kind == Expr::Kind::Index && ir::root_variable(part.operands[0]) != array;
  });
  if (variable.storage != ir::Variable::Storage::Local || array < 0 || reads_subscripts ||
      !is_invariant(program, element, body) || !ir::same_type(*variable.type, *element->type) ||
      times_named(body, array) != 1 ||
      times_named(program.functions[variable.function].body, sum) != times_named(body, sum))
    return {};
  return Accumulation{sum, element};
}

void accumulate_in_place(ir::Program& program, int loop, const Accumulation& how) {
  ir::change_each_stmt(
      program.functions[program.variables[how.sum].function].body, [&](Stmt& stmt) {
        if (stmt.kind != Stmt::Kind::Loop || stmt.loop.id != loop) return;
        ir::change_each_stmt(stmt, [&](Stmt& part) {
          if (part.kind == Stmt::Kind::Declare && part.variable == how.sum)
            part = ir::make_statement(ir::make_assign(how.element, part.expr));
        });
        ir::rewrite(stmt, [&](const ExprPtr& expr) {
          return expr->kind == Expr::Kind::Variable && expr->id == how.sum ? how.element : expr;
        });
      });
}

/// Turns `for j { before; for k body; after }` into
/// `for j { before } for k { for j body } for j { after }`.
class Splitter {
 public:
  Splitter(const Editor& editor, const LoopText& outer, const LoopText& inner)
      : editor_(editor), outer_(outer), inner_(inner), close_(*outer.after - 1) {}

  bool suits() const {
    for (std::size_t token = outer_.keyword; token < close_; ++token) {
      if (editor_.is_directive(token)) return false;
    }
    const auto is_whole = [&](std::size_t token, std::size_t after) {
      while (token < after) token = editor_.after_brackets(token).value_or(token + 1);
      return token == after && contains(";{}", editor_.at(after - 1));
    };
    return !outer_.directive && editor_.at(outer_.body) == "{" &&
           editor_.at(outer_.keyword - 1) != ":" && is_whole(outer_.body + 1, inner_.keyword) &&
           is_whole(*inner_.after, close_);
  }

  void drop_sum(const std::string& sum, Interchange& made) {
    std::size_t equals = *inner_.after;
    while (editor_.at(equals) != "=") equals = editor_.after_brackets(equals).value_or(equals + 1);
    made.sum = sum;
    made.element = editor_.between(*inner_.after, equals);
    only_stores_ = editor_.at(equals + 1) == sum && equals + 3 == close_;
    const std::vector<std::size_t> uses =
        editor_.mentions(sum, outer_.body, only_stores_ ? *inner_.after : close_);
    for (const std::size_t use : uses)
      made.edits.push_back(
          editor_.replace(use == uses[0] ? outer_.body + 1 : use, use + 1, made.element));
    if (only_stores_) made.edits.push_back(editor_.remove(*inner_.after, close_));
  }

  void split(Edits& edits) const {
    const std::string line = editor_.new_line(outer_.keyword);
    const std::string_view before = editor_.at(outer_.keyword - 1);
    const bool needs_braces = before == ")" || before == "else" || before == "do";
    if (needs_braces) edits.push_back(editor_.insert_after(outer_.keyword - 1, " {"));
    if (inner_.keyword == outer_.body + 1) {
      edits.push_back(editor_.replace(outer_.keyword, outer_.body, editor_.header(inner_)));
    } else {
      edits.push_back(editor_.append_lines(inner_.keyword - 1,
                                           line + "}" + line + editor_.header(inner_) + " {"));
    }
    edits.push_back(editor_.replace(inner_.keyword, inner_.body, editor_.header(outer_)));
    if (*inner_.after < close_ && !only_stores_)
      edits.push_back(editor_.append_lines(*inner_.after - 1,
                                           line + "}" + line + editor_.header(outer_) + " {"));
    if (needs_braces)
      edits.push_back(editor_.append_lines(close_, editor_.new_line(outer_.keyword - 1) + "}"));
  }

 private:
  const Editor& editor_;
  LoopText outer_, inner_;
  std::size_t close_;
  bool only_stores_ = false;
};

/// A counter that is declared outside was private only as long as its loop was the shared one.
Edits swapped_headers(const Editor& editor, const std::vector<Level>& levels, const LoopText& outer,
                      const LoopText& inner) {
  for (std::size_t token = outer.body; token < inner.keyword; ++token) {
    if (editor.is_directive(token)) return {};
  }
  Edits edits{editor.replace(outer.keyword, outer.body, editor.header(inner)),
              editor.replace(inner.keyword, inner.body, editor.header(outer))};
  if (!outer.directive) return edits;
  // A counter is set before it is used, and OpenMP forbids a first value for the shared one.
  std::ranges::copy(
      editor.unlist(*outer.directive, "firstprivate", {counter_of(editor.program, levels.back())}),
      std::back_inserter(edits));
  const std::string& counter = counter_of(editor.program, levels.front());
  if (editor.at(outer.keyword + 2) == counter && !editor.after_word(*outer.directive, counter))
    edits.push_back(editor.add_clause(*outer.directive, "private(" + counter + ")"));
  return edits;
}

/// How many dimensions out from the last the counter moves an access; -1 if it does not.
int reach_of(const ExprPtr& expr, int counter) {
  if (expr->kind == Expr::Kind::Variable) return expr->id == counter ? 0 : -1;
  int reach = -1;
  for (std::size_t side = 0; side < expr->operands.size(); ++side) {
    const int own = reach_of(expr->operands[side], counter);
    const bool scales =
        expr->op == ir::Operator::Multiply || (expr->kind == Expr::Kind::Index && side == 0);
    if (own >= 0) reach = std::max(reach, own + (scales ? 1 : 0));
  }
  return reach;
}

}  // namespace

std::optional<Interchange> interchange(const Workload& workload, dependence::Scope scope,
                                       const std::vector<Level>& levels) {
  const Editor editor(workload.program);
  const Level& level = levels.front();
  const std::optional<LoopText> outer = editor.locate(*level.loop),
                                inner = editor.locate(*levels.back().loop);
  if (!outer || !inner || inner->directive || !is_rectangular(workload.program, levels) ||
      reuses_names(editor, levels) ||
      (outer->directive && editor.is_openmp(*outer->directive, "lastprivate")))
    return {};
  std::vector<int> ids;
  Interchange made;
  for (const Level& each : levels) {
    ids.push_back(each.loop->loop.id);
    made.splits |= &each != &levels.back() && (!each.before.empty() || !each.after.empty());
  }
  Workload analyzed = workload;
  if (made.splits) {
    if (levels.size() > 2 || !outer->after || !inner->after ||
        c::jumps_out(level.loop->body[1], Stmt::Kind::Continue))
      return {};
    Splitter splitter(editor, *outer, *inner);
    if (!splitter.suits()) return {};
    const auto declares = [](const Stmt* step) { return step->kind == Stmt::Kind::Declare; };
    if (const std::optional<Accumulation> how = accumulation_in(workload.program, level)) {
      dependence::Analysis original(workload, scope);
      const bool has_pointers =
          workload.program.variables[ir::root_variable(how->element)].type->is_pointer();
      if (has_pointers && !dependence::are_pointers_apart(original, ids[0])) return {};
      accumulate_in_place(analyzed.program, ids[0], *how);
      splitter.drop_sum(workload.program.variables[how->sum].name, made);
    } else if (std::ranges::any_of(level.before, declares)) {
      return {};
    }
    splitter.split(made.edits);
  } else {
    made.edits = swapped_headers(editor, levels, *outer, *inner);
  }
  dependence::Analysis analysis(analyzed, scope);
  if (made.edits.empty() || !dependence::may_interchange(analysis, ids)) return {};
  return made;
}

bool walks_across(const Stmt& outer, const Stmt& inner) {
  bool found = false;
  ir::for_each_expr(inner.body[1], [&](const Expr& access) {
    if (access.kind != Expr::Kind::Index || access.type->is_array()) return;
    const ExprPtr whole = std::make_shared<Expr>(access);
    const int by_outer = reach_of(whole, outer.loop.counted->counter);
    found |= by_outer >= 0 && by_outer < reach_of(whole, inner.loop.counted->counter);
  });
  return found;
}

}  // namespace loopcast::rewrite
