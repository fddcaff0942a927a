// Writes plain statements; c_directives.cpp has the OpenMP ones.
#include "validation/native/c_statements.hpp"

#include <fmt/core.h>

#include <utility>

#include "workloads/ir/nest.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::native {

using ir::Stmt;

std::string StatementWriter::record_name(int variable) {
  return variable < 0 ? "lc_returned" : fmt::format("lc_result_{}", variable);
}

std::string StatementWriter::line_of(const ir::Position& position) const {
  if (position.line <= 0) return "";
  std::string name;
  for (const unsigned char letter : program_.files[position.file].name) {
    const bool plain = letter >= ' ' && letter != '"' && letter != '\\' && letter != '?';
    name += plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return fmt::format("#line {} \"{}\"\n", position.line, name);
}

std::string StatementWriter::body_of(int function) {
  c_.enter(function_ = function);
  line("{");
  function_body(program_.functions[function].body);
  line("}");
  return std::exchange(out_, {});
}

void StatementWriter::line(const std::string& text) {
  if (text.starts_with('}')) --indent_;
  out_ += line_of(std::exchange(position_, {})) + std::string(2 * indent_, ' ') + text + '\n';
  if (text.ends_with('{')) ++indent_;
}

void StatementWriter::braced(const Stmt& stmt) {
  line("{");
  statement(stmt);
  line("}");
}

void StatementWriter::statement(const Stmt& stmt) {
  if (stmt.kind != Stmt::Kind::Block) position_ = stmt.position;
  switch (stmt.kind) {
    case Stmt::Kind::Block:
      return block(stmt);
    case Stmt::Kind::Expression:
      return line(c_.bare(stmt.expr) + ";");
    case Stmt::Kind::Declare:
      return declaration(stmt);
    case Stmt::Kind::If:
      line(fmt::format("if ({}) {{", c_.bare(stmt.expr)));
      statement(stmt.body[0]);
      if (stmt.body[1].kind != Stmt::Kind::Block || !stmt.body[1].body.empty()) {
        line("} else {");
        statement(stmt.body[1]);
      }
      return line("}");
    case Stmt::Kind::Loop:
      return serial_loop(stmt);
    case Stmt::Kind::Break:
      return line("break;");
    case Stmt::Kind::Continue:
      return line("continue;");
    case Stmt::Kind::Return:
      return line(stmt.expr ? "return " + c_.bare(stmt.expr) + ";" : "return;");
    case Stmt::Kind::Directive:
      return directive(stmt);
    case Stmt::Kind::Timed:
      return timed(stmt);
  }
}

/// Names are unique, so a block needs no braces of its own.
void StatementWriter::block(const Stmt& stmt) {
  std::vector<int> unread;
  for (const Stmt& child : stmt.body) {
    statement(child);
    const auto add_declared = [&](const Stmt& each) {
      if (each.kind == Stmt::Kind::Declare && facts_.variables[each.variable].unread) {
        unread.push_back(each.variable);
      }
    };
    add_declared(child);
    if (child.kind == Stmt::Kind::Block) {
      for (const Stmt& declarator : child.body) add_declared(declarator);
    }
    if (child.kind != Stmt::Kind::Declare || child.expr) keep_results(child, unread);
  }
}

/// Printing is skipped, which would otherwise let the optimizer drop the work behind it.
void StatementWriter::keep_results(const Stmt& stmt, const std::vector<int>& unread) {
  for (const int id : unread) {
    if (!assigns(stmt, id)) continue;
    const std::string name = c_.variable_name(id);
    const ir::Type& type = *program_.variables[id].type;
    const char* keep = type.is_array() || type.is_record() ? "LC_KEEP_WHOLE" : "LC_KEEP";
    line(facts_.variables[id].recorded ? fmt::format("{} = {};", record_name(id), name)
                                       : fmt::format("{}({});", keep, name));
  }
}

void StatementWriter::declaration(const Stmt& stmt) {
  const ir::Variable& variable = program_.variables[stmt.variable];
  const VariableFacts& facts = facts_.variables[stmt.variable];
  if (variable.storage != ir::Variable::Storage::Local) return;
  const std::string name = c_.variable_name(stmt.variable);
  const std::string value = stmt.expr ? c_.initializer_of(stmt.variable, stmt.expr) : "";
  if (facts.home == Home::Stack) {
    const std::string given = stmt.expr ? " = " + value : facts.recorded ? " = 0" : "";
    return line(c_.declare(*variable.type, name) + given + ";");
  }
  if (facts.home == Home::Local) {
    line(fmt::format("{} = lc_local({}, sizeof *{});",
                     c_.declare(*variable.type, "(*" + name + ")"), c_.object_of(stmt.variable),
                     name));
  }
  if (!stmt.expr) return;
  line(fmt::format("{{ {} = {}; memcpy((void *){}{}, (void *)&lc_value, sizeof lc_value); }}",
                   c_.declare(*variable.type, "lc_value"), value,
                   facts.home == Home::Local ? "" : "&", name));
}

void StatementWriter::natural_loop(const Stmt& stmt, const std::string& each_iteration) {
  const ir::Loop& loop = stmt.loop;
  std::string condition = loop.condition ? c_.bare(loop.condition) : "";
  std::string advance = loop.advance ? c_.bare(loop.advance) : "";
  statement(stmt.body[0]);
  position_ = stmt.position;
  line(loop.tests_last ? "do {" : fmt::format("for (; {}; {}) {{", condition, advance));
  if (!each_iteration.empty()) line(each_iteration);
  statement(stmt.body[1]);
  line(loop.tests_last ? fmt::format("}} while ({});", loop.condition ? condition : "1") : "}");
}

void StatementWriter::timed(const Stmt& stmt) {
  const Stmt* run = &ir::sole_statement(stmt.body[0]);
  const bool is_simple = run->kind == Stmt::Kind::Expression || run->kind == Stmt::Kind::Return;
  line("while (lc_begin()) {");
  if (is_simple && run->expr) {
    const ir::Expr& call = *run->expr;
    const bool returns = call.kind == ir::Expr::Kind::Call && call.id == program_.entry &&
                         call.type->kind != ir::Type::Kind::Void;
    line((returns ? record_name(-1) + " = " : "") + c_.text(run->expr) + ";");
  } else {
    statement(*run);
  }
  line("lc_end();");
  line("}");
}

}  // namespace loopcast::native
