// Turns a switch into ifs: a chain where the cases are separate, and else a run of guarded steps.
#include <algorithm>
#include <ranges>
#include <utility>

#include "workloads/c/counted.hpp"
#include "workloads/c/reader.hpp"

namespace loopcast::c {
namespace {

/// The statements from one group of labels to the next.
struct Case {
  ExprPtr matches;  ///< Null if its only label is `default`.
  bool is_default = false;
  Stmt body;
};

ExprPtr either(const ExprPtr& a, const ExprPtr& b) {
  return a && b ? ir::make_binary(Operator::Or, a, b) : a ? a : b;
}

Stmt& last_step(Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Block && !stmt.body.empty() ? last_step(stmt.body.back()) : stmt;
}

/// The chain, or nothing if a case falls through or breaks in its middle.
std::optional<Stmt> as_chain(std::vector<Case> cases) {
  for (Case& each : cases) {
    Stmt& last = last_step(each.body);
    if (last.kind == Stmt::Kind::Break) {
      last = Stmt{};
    } else if (last.kind != Stmt::Kind::Continue && last.kind != Stmt::Kind::Return &&
               &each != &cases.back()) {
      return std::nullopt;
    }
    if (jumps_out(each.body, Stmt::Kind::Break)) return std::nullopt;
  }
  Stmt chain;
  for (Case& each : cases) {
    if (each.is_default) chain = std::move(each.body);
  }
  for (Case& each : std::views::reverse(cases)) {
    if (!each.is_default) chain = ir::make_if(each.matches, std::move(each.body), std::move(chain));
  }
  return chain;
}

Stmt set_flag(const ExprPtr& flag, int value) {
  return ir::make_statement(ir::make_assign(flag, ir::make_integer(value)));
}

/// Makes each break clear `running`, and what follows it depend on that.
void replace_breaks(Stmt& stmt, const ExprPtr& running) {
  if (!jumps_out(stmt, Stmt::Kind::Break)) return;
  if (stmt.kind == Stmt::Kind::Break) {
    stmt = set_flag(running, 0);
    return;
  }
  if (stmt.kind == Stmt::Kind::Block) {
    const auto rest = 1 + std::find_if(stmt.body.begin(), stmt.body.end(), [](const Stmt& step) {
                        return jumps_out(step, Stmt::Kind::Break);
                      });
    if (rest != stmt.body.end()) {
      Stmt guarded = ir::make_if(running, ir::make_block({rest, stmt.body.end()}, rest->position));
      stmt.body.erase(rest, stmt.body.end());
      stmt.body.push_back(std::move(guarded));
    }
  }
  for (Stmt& child : stmt.body) replace_breaks(child, running);
}

void append_guarded_steps(std::vector<Case>& cases, const ExprPtr& running,
                          std::vector<Stmt>& out) {
  ExprPtr any_match = ir::make_integer(0);
  for (const Case& each : cases) any_match = either(each.matches, any_match);
  for (Case& each : cases) {
    const ExprPtr enters =
        either(each.matches, each.is_default ? ir::make_unary(Operator::Not, any_match) : nullptr);
    replace_breaks(each.body, running);
    out.push_back(ir::make_if(enters, set_flag(running, 1)));
    out.push_back(ir::make_if(running, std::move(each.body)));
  }
}

}  // namespace

Stmt Reader::switch_statement(CXCursor cursor) {
  const std::vector<CXCursor> parts = children(cursor);
  const ir::Position where = position(cursor);
  std::vector<Stmt> steps;
  const auto declare = [&](const char* name, const ExprPtr& value) {
    const int id = add_temporary(name, value->type, cursor);
    steps.push_back(ir::make_declare(id, value, where));
    return variable(id, where);
  };
  const ExprPtr selector = declare("selector", expression(parts[0]));
  const auto compared = [&](Operator op, CXCursor label) {
    return ir::make_binary(op, selector, ir::make_cast(selector->type, constant(label)));
  };

  std::vector<Case> cases;
  const std::size_t outer_scope = scope_.size();
  for (CXCursor item :
       kind_of(parts[1]) == CXCursor_CompoundStmt ? children(parts[1]) : std::vector{parts[1]}) {
    const auto is_label = [&] {
      return kind_of(item) == CXCursor_CaseStmt || kind_of(item) == CXCursor_DefaultStmt;
    };
    if (is_label()) cases.emplace_back();
    while (is_label()) {
      const std::vector<CXCursor> label = children(item);
      Case& entered = cases.back();
      entered.is_default |= label.size() == 1;
      ExprPtr test = label.size() == 2 ? compared(Operator::Equal, label[0]) : nullptr;
      if (label.size() == 3) {  // case 1 ... 5
        test = ir::make_binary(Operator::And, compared(Operator::GreaterEqual, label[0]),
                               compared(Operator::LessEqual, label[1]));
      }
      entered.matches = either(entered.matches, test);
      item = label.back();
    }
    if (!cases.empty()) {
      append(item, cases.back().body.body);
    } else if (kind_of(item) == CXCursor_DeclStmt) {
      append(item, steps);
    }
  }
  scope_.resize(outer_scope);

  if (auto chain = as_chain(cases)) {
    steps.push_back(std::move(*chain));
  } else {
    append_guarded_steps(cases, declare("running", ir::make_integer(0)), steps);
  }
  return ir::make_block(std::move(steps), where);
}

}  // namespace loopcast::c
