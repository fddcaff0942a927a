#include "sim/spmd/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

const std::vector<std::string_view> ways{"layout", "align", "blocks", "owners"};

/// Empty if one is not a constant above zero.
std::vector<Index> extents_of(ir::TypePtr type) {
  std::vector<Index> extents;
  for (; type->is_array(); type = type->element) {
    extents.push_back(ir::integer_value(type->extent).value_or(0));
    if (extents.back() <= 0) return {};
  }
  return extents;
}

/// The variables whose values reach a subscript or the bounds of a loop.
Variables steering(const ir::Program& program, const Stmt& body) {
  Variables found;
  const auto add = [&](const ExprPtr& expr) { found.merge(uses_of(program, expr).read); };
  for (std::size_t before = 0; before != found.size() + 1;) {
    before = found.size() + 1;
    ir::for_each_stmt(body, [&](const Stmt& stmt) {
      if (stmt.loop.counted) add(stmt.loop.condition);
      if (stmt.kind == Stmt::Kind::Declare && found.contains(stmt.variable)) add(stmt.expr);
    });
    ir::for_each_expr(body, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Index || (expr.kind == Expr::Kind::Assign &&
                                             found.contains(ir::root_variable(expr.operands[0])))) {
        add(expr.operands[1]);
      }
    });
  }
  return found;
}

class Chooser {
 public:
  Chooser(const Point& point, const ir::Program& program, const Stmt& body,
          std::vector<std::string>& notes)
      : point_(point),
        program_(program),
        entries_(distribution_of(point)),
        uses_(uses_of(program, body)),
        steering_(steering(program, body)),
        notes_(notes) {
    for (const auto* names : {&point.workload.constants, &point.workload.params}) {
      for (const auto& [name, text] : *names) params_.add_constant(name, text);
    }
    params_.add_constant("ranks", std::to_string(point.settings.ranks.count));
    for (const int id : uses_.read) {
      if (id >= 0 && program.variables[id].type->is_array()) candidates_.push_back(id);
    }
  }

  std::vector<Array> choose() {
    for (const Document& entry : entries_.as_map()) {
      entry.allow_keys({"layout", "align", "grid", "blocks", "deal", "order", "owners", "mode"});
      for (const int id : variables_of(entry.key, entry.where))
        add(id, layout_of(entry, id, 0), entry);
    }
    align_unlisted();
    std::ranges::sort(arrays_, {}, &Array::variable);
    return std::move(arrays_);
  }

 private:
  const std::string& name(int id) const { return program_.variables[id].name; }

  /// An inlined function's own array is there once for each call.
  std::vector<int> variables_of(const std::string& wanted, const Location& where) const {
    std::vector<int> found;
    std::vector<std::string_view> names;
    for (const int id : candidates_) {
      names.emplace_back(name(id));
      if (name(id) == wanted) found.push_back(id);
    }
    for (int id = 0; found.empty() && id < std::ssize(program_.variables); ++id) {
      const ir::Variable& variable = program_.variables[id];
      if (variable.name != wanted) continue;
      if (variable.type->is_pointer() && uses_.read.contains(id)) {
        throw Error(where, fmt::format("'{}' is a pointer whose array is not fixed", wanted),
                    "declare it as an array, or time a function that takes it as an argument; "
                    "rather than swap two pointers, call the sweep twice");
      }
      if (variable.type->is_array()) found.push_back(id);
    }
    if (found.empty()) throw unknown_name(where, "array", wanted, names);
    return found;
  }

  ChosenLayout layout_of(const Document& entry, int id, std::size_t depth) {
    const std::vector<Index> extents = extents_of(program_.variables[id].type);
    if (extents.empty()) {
      throw Error(entry.where, fmt::format("the size of '{}' is not a constant", entry.key),
                  "declare it with its extents, or give them under `arrays`");
    }
    if (std::ranges::count_if(ways, [&](auto way) { return entry.find(way) != nullptr; }) != 1) {
      throw Error(entry.where,
                  fmt::format("'{}' needs just one of {}", entry.key, join(ways, ", ")),
                  "write, for example, {layout: \"BLOCK, *\"} or {align: A}");
    }
    const Document* target = entry.find("align");
    if (target == nullptr) {
      const auto [known, added] = layouts_.try_emplace(id);  // Aligned arrays share their tables.
      if (added) known->second = read_layout(entry, extents, point_.settings.ranks.count, params_);
      return known->second;
    }
    const int other = variables_of(target->as_text(), target->where)[0];
    const Document* leader = entries_.find(target->text);
    if (leader == nullptr || depth > entries_.items.size()) {
      throw Error(target->where, fmt::format("'{}' has no layout to follow", target->text),
                  "give it one with `layout`");
    }
    return align_layout(entry, extents, layout_of(*leader, other, depth + 1),
                        extents_of(program_.variables[other].type));
  }

  void add(int id, ChosenLayout chosen, const Document& entry) {
    const Document* given = entry.find("mode");
    const std::string mode = given != nullptr ? lower_case(given->as_text()) : "none";
    if (mode != "none" && mode != "in" && mode != "out" && mode != "inout") {
      throw unknown_name(given->where, "mode", given->text, {"in", "out", "inout", "none"});
    }
    if (chosen.layout.axes.empty()) return;
    const ir::TypePtr element = ir::innermost_element(program_.variables[id].type);
    const bool changes = uses_.written.contains(id);
    if (changes && steering_.contains(id) && !element->is_floating() && !element->is_record()) {
      notes_.push_back(fmt::format(
          "every rank keeps all of '{}', since the run changes it and subscripts depend on it",
          name(id)));
      return;
    }
    const std::size_t axes = chosen.layout.axes.size();
    arrays_.push_back({id,
                       name(id),
                       extents_of(program_.variables[id].type),
                       chosen.text,
                       chosen.grid,
                       {.layout = std::move(chosen.layout),
                        .windows = std::vector<distribution::Window>(axes),
                        .element_bytes = element->bytes,
                        .in_place = !changes && !element->is_floating() &&
                                    (steering_.contains(id) || program_.variables[id].values),
                        .from_host = mode.starts_with("in"),
                        .to_host = mode.ends_with("out")}});
  }

  /// An array that is not listed follows a listed one of its shape, if the run changes it or if
  /// only settings give layouts.
  void align_unlisted() {
    const bool by_settings = point_.workload.resolved.find("distribute") == nullptr;
    const std::vector<Array> listed = arrays_;
    for (const int id : candidates_) {
      if (entries_.find(name(id)) != nullptr || steering_.contains(id)) continue;
      if (!by_settings && !uses_.written.contains(id)) continue;
      const auto like =
          std::ranges::find(listed, extents_of(program_.variables[id].type), &Array::extents);
      if (like == listed.end()) continue;
      add(id, {like->shape.layout, like->layout_text, like->grid_text}, {});
      notes_.push_back(
          fmt::format("'{0}' is laid out as '{1}' is; to choose, set "
                      "distribute.{0}.layout",
                      name(id), like->name));
    }
  }

  const Point& point_;
  const ir::Program& program_;
  const Document entries_;
  const Uses uses_;
  const Variables steering_;
  std::vector<std::string>& notes_;
  Params params_;
  std::vector<int> candidates_;
  std::map<int, ChosenLayout> layouts_;
  std::vector<Array> arrays_;
};

class AccessFinder {
 public:
  AccessFinder(const ir::Program& program, const std::vector<Array>& arrays)
      : program_(program), arrays_(arrays) {}

  /// `how` says what happens to the value of `expr`, if that is an element or a part of one.
  void visit(const ExprPtr& expr, const Access& how) {
    if (match(expr, how)) return;
    const Access read{.conditional = how.conditional};
    const auto array = std::ranges::find(arrays_, expr->id, &Array::variable);
    if (expr->kind == Expr::Kind::Variable && array != arrays_.end()) refuse(*expr, *array);
    if (expr->kind == Expr::Kind::Call) check_call(expr);
    const bool chooses = expr->kind == Expr::Kind::Conditional || expr->op == Operator::And ||
                         expr->op == Operator::Or;
    const bool is_part = expr->kind == Expr::Kind::Member || expr->kind == Expr::Kind::Index ||
                         (expr->kind == Expr::Kind::Cast && expr->operands[0]->type->is_array());
    const std::size_t before = found.size();
    for (std::size_t at = 0; at < expr->operands.size(); ++at) {
      Access next = at == 0 && is_part ? how : read;
      next.conditional = how.conditional || (chooses && at > 0);
      if (at == 0 && expr->kind == Expr::Kind::Assign) {
        next.writes = true;
        next.reads = expr->op != Operator::None;
      }
      visit(expr->operands[at], next);
    }
    if (expr->kind == Expr::Kind::AddressOf && found.size() > before &&
        arrays_[found.back().array].variable == ir::root_variable(expr)) {
      refuse(*expr, arrays_[found.back().array]);
    }
  }

  std::vector<Access> found;

 private:
  [[noreturn]] void refuse(const Expr& expr, const Array& array) const {
    throw Error(
        program_.locate(expr.position),
        fmt::format("'{}' is distributed, but is reached here through a pointer", array.name),
        "subscript it in full, or pass it whole to a function that keeps its shape");
  }

  void check_call(const ExprPtr& call) const {
    const Uses uses = uses_of(program_, call);
    for (const Array& array : arrays_) {
      if (!uses.read.contains(array.variable) || mentions(call, {array.variable})) continue;
      throw Error(program_.locate(call->position),
                  fmt::format("{} uses the distributed '{}', and cannot be inlined here",
                              program_.functions[call->id].name, array.name),
                  "call it in a statement of its own, and do not return from inside its loops");
    }
  }

  bool match(const ExprPtr& expr, Access access) {
    std::vector<ExprPtr> subscripts;
    std::vector<Index> sizes;
    const Expr* base = expr.get();
    while (base->kind == Expr::Kind::Index || base->kind == Expr::Kind::Dereference) {
      const bool indexed = base->kind == Expr::Kind::Index;
      subscripts.insert(subscripts.begin(), indexed ? base->operands[1] : ir::make_integer(0));
      sizes.insert(sizes.begin(), base->type->bytes);
      base = ir::without_casts(base->operands[0]).get();
    }
    const auto array = std::ranges::find(arrays_, base->id, &Array::variable);
    if (base->kind != Expr::Kind::Variable || array == arrays_.end()) return false;
    if (subscripts.size() != array->extents.size()) return false;
    Index bytes = program_.variables[base->id].type->bytes;
    Linear element;
    for (std::size_t at = 0; at < subscripts.size(); ++at) {
      bytes /= array->extents[at];
      if (sizes[at] != bytes) refuse(*expr, *array);
      visit(subscripts[at], {.conditional = access.conditional});
      access.subscripts.push_back(linear_of(subscripts[at]));
      element = element * array->extents[at] + access.subscripts.back();
    }
    if (array->shape.layout.axes.size() == 1) access.subscripts = {element};
    access.expr = expr;
    access.array = static_cast<int>(array - arrays_.begin());
    found.push_back(std::move(access));
    return true;
  }

  const ir::Program& program_;
  const std::vector<Array>& arrays_;
};

}  // namespace

Document distribution_of(const Point& point) {
  const Document* own = point.workload.resolved.find("distribute");
  Document entries = own != nullptr ? *own : Document::map();
  entries.as_map();
  for (Document& entry : entries.items) {
    if (entry.kind != Document::Kind::Scalar) continue;
    const Document layout = entry;
    entry.kind = Document::Kind::Map;
    entry.set("layout", layout);
  }
  for (const Document& change : point.settings.ranks.distribute.items) {
    Document* entry = entries.find(change.key);
    if (entry == nullptr) entry = &entries.set(change.key, Document::map(change.where));
    if (std::ranges::any_of(ways, [&](auto way) { return change.find(way) != nullptr; })) {
      for (const std::string_view way : ways) entry->erase(way);
    }
    for (const Document& item : change.items) entry->set(item.key, item);
  }
  return entries;
}

std::vector<Array> choose_arrays(const Point& point, const ir::Program& program, const Stmt& body,
                                 std::vector<std::string>& notes) {
  return Chooser(point, program, body, notes).choose();
}

std::vector<Access> accesses_in(const ir::Program& program, const std::vector<Array>& arrays,
                                const ExprPtr& expr) {
  AccessFinder finder(program, arrays);
  if (expr) finder.visit(expr, {});
  return std::move(finder.found);
}

}  // namespace loopcast::spmd
