#include "workloads/spmd/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/addresses.hpp"
#include "workloads/spmd/keys.hpp"

namespace loopcast::spmd {
namespace {

const std::vector<std::string_view> ways{"layout", "align", "blocks", "owners"};
/// Keys that mean something only beside one of the ways.
constexpr std::pair<std::string_view, std::string_view> details[] = {
    {"grid", "layout"}, {"deal", "blocks"}, {"order", "blocks"}};

/// Which pointers and fields stand for arrays is known only once the program is spread over ranks.
void check_name(const ir::Program& program, const std::string& name, const Location& where) {
  std::set<std::string_view> names;
  const auto add = [&](const auto& all) {
    for (const auto& one : all) {
      if (one.type->is_array() || one.type->is_pointer()) names.insert(one.name);
    }
  };
  add(program.variables);
  for (const ir::Record& record : program.records) add(record.fields);
  if (!names.contains(name)) throw unknown_name(where, "array", name, {names.begin(), names.end()});
}

void check_entry(const ir::Program& program, const Document& entry) {
  entry.allow_keys(names_of(array_keys));
  check_name(program, entry.key, entry.where);
  if (const Document* target = entry.find("align"))
    check_name(program, target->as_text(), target->where);
  for (const auto& [key, way] : details) {
    const Document* detail = entry.find(key);
    if (detail == nullptr || entry.find(way) != nullptr) continue;
    throw Error(detail->where, fmt::format("'{}' has `{}` but no `{}`", entry.key, key, way),
                fmt::format("give `{}` too, or leave `{}` out", way, key));
  }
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
      const bool stores = expr.kind == Expr::Kind::Assign || is_builtin(expr, ir::Builtin::Copy);
      if (expr.kind == Expr::Kind::Index ||
          (stores && found.contains(ir::root_variable(expr.operands[0]))))
        add(expr.operands[1]);
    });
  }
  return found;
}

class Chooser {
 public:
  Chooser(const Point& point, ir::Program& program, const FlatEntry& flat,
          std::vector<std::string>& notes)
      : point_(point),
        program_(program),
        flat_(flat),
        entries_(distribution_of(point)),
        uses_(uses_of(program, flat.body)),
        steering_(steering(program, flat.body)),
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
      for (const int id : variables_of(entry.key, entry.where))
        add(id, layout_of(entry, id, 0), entry);
    }
    align_unlisted();
    std::ranges::sort(arrays_, {}, &Array::variable);
    std::ranges::for_each(arrays_, [&](const Array& array) { grow(array); });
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
    if (found.empty() && flat_.row_tables.contains(wanted))
      found.push_back(flat_.row_tables.at(wanted));
    for (const int id : uses_.read) {
      const ir::TypePtr element = ir::innermost_element(program_.variables[id].type);
      const bool is_table = element != program_.variables[id].type;
      if (name(id) != wanted || !element->is_pointer() || (!is_table && !found.empty())) continue;
      if (is_table) {
        throw Error(where,
                    fmt::format("'{}' is a table of pointers whose rows are not fixed", wanted),
                    "set all its rows in one loop of the timed part, with constant sizes");
      }
      throw Error(where, fmt::format("'{}' is a pointer whose array is not known", wanted),
                  "allocate it once in the timed part, with a size that is a constant or a "
                  "parameter; or time a function that takes it as an argument");
    }
    for (int id = 0; found.empty() && id < std::ssize(program_.variables); ++id) {
      if (name(id) == wanted && program_.variables[id].type->is_array()) found.push_back(id);
    }
    if (found.empty()) throw unknown_name(where, "array", wanted, names);
    return found;
  }

  ChosenLayout layout_of(const Document& entry, int id, std::size_t depth) {
    const std::vector<Index> declared = declared_extents(id);
    if (declared.empty()) {
      throw Error(entry.where, fmt::format("the size of '{}' is not a constant", entry.key),
                  "declare it with its extents, or give them under `arrays`");
    }
    if (std::ranges::count_if(ways, [&](auto way) { return entry.find(way) != nullptr; }) != 1) {
      throw Error(entry.where,
                  fmt::format("'{}' needs just one of {}", entry.key, join(ways, ", ")),
                  "write, for example, {layout: \"BLOCK, *\"} or {align: A}");
    }
    const std::vector<Index> strides = strides_in(flat_.body, id);
    std::vector<Index> extents = read_shape(entry, declared, strides, is_argument(id), params_);
    const Document* target = entry.find("align");
    if (target == nullptr) {
      const auto [known, added] = layouts_.try_emplace(id);  // Aligned arrays share their tables.
      if (added) known->second = read_layout(entry, extents, point_.settings.ranks.count, params_);
      known->second.extents = extents;
      return known->second;
    }
    const int other = variables_of(target->as_text(), target->where)[0];
    const Document* leader = entries_.find(target->text);
    if (leader == nullptr || depth > entries_.items.size()) {
      throw Error(target->where, fmt::format("'{}' has no layout to follow", target->text),
                  "give it one with `layout`");
    }
    const ChosenLayout led = layout_of(*leader, other, depth + 1);
    if (entry.find("shape") == nullptr && is_shaped_like(id, other, led.extents)) {
      extents = led.extents;
    }
    return align_layout(entry, extents, led);
  }

  /// Empty if one is not a constant above zero.
  Extents declared_extents(int id) const {
    Extents extents;
    for (ir::TypePtr type = program_.variables[id].type; type->is_array(); type = type->element) {
      extents.push_back(ir::integer_value(type->extent).value_or(0));
      if (extents.back() <= 0) return {};
    }
    return extents;
  }

  bool is_argument(int id) const {
    return program_.variables[id].storage == ir::Variable::Storage::Argument &&
           !program_.variables[id].values;
  }

  /// Whether it is declared as `other` is, which has this shape. A flat argument that the run
  /// reaches all but the last rows of is alike too.
  bool is_shaped_like(int id, int other, const std::vector<Index>& shape) const {
    const std::vector<Index> own = declared_extents(id);
    if (own == declared_extents(other)) return true;
    if (own.size() != 1 || shape == declared_extents(other) || !is_argument(id)) return false;
    const std::vector<Index> strides = strides_in(flat_.body, id);
    return !strides.empty() && strides == strides_in(flat_.body, other) &&
           own[0] <= strides[0] * shape[0];
  }

  void grow(const Array& array) {
    ir::TypePtr& type = program_.variables[array.variable].type;
    const Index bytes = array.shape.layout.elements() * array.shape.element_bytes;
    if (bytes <= type->bytes) return;
    type = ir::array_of(type->element,
                        Long(distribution::ceil_divide(bytes, type->element->bytes)).expr);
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
                       chosen.extents,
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
      const auto like = std::ranges::find_if(listed, [&](const Array& array) {
        return is_shaped_like(id, array.variable, array.extents);
      });
      if (like == listed.end() || std::ranges::count(listed, id, &Array::variable) > 0) continue;
      add(id, {like->shape.layout, like->layout_text, like->grid_text, like->extents}, {});
      notes_.push_back(
          fmt::format("'{0}' is laid out as '{1}' is; to choose, set distribute.{0}.layout",
                      name(id), like->name));
    }
  }

  const Point& point_;
  ir::Program& program_;
  const FlatEntry& flat_;
  const Document entries_;
  const Uses uses_;
  const Variables steering_;
  std::vector<std::string>& notes_;
  Params params_;
  std::vector<int> candidates_;
  std::map<int, ChosenLayout> layouts_;
  std::vector<Array> arrays_;
};

}  // namespace

Document distribution_of(const Workload& workload) {
  const Document* own = workload.resolved.find("distribute");
  Document entries = own != nullptr ? *own : Document::map();
  entries.as_map();
  for (Document& entry : entries.items) {
    if (entry.kind == Document::Kind::Scalar) {
      const Document layout = entry;
      entry.kind = Document::Kind::Map;
      entry.set("layout", layout);
    }
    check_entry(workload.program, entry);
  }
  return entries;
}

Document distribution_of(const Point& point) {
  Document entries = distribution_of(point.workload);
  for (const Document& change : point.settings.ranks.distribute.items) {
    Document* entry = entries.find(change.key);
    if (entry == nullptr) entry = &entries.set(change.key, Document::map(change.where));
    if (std::ranges::any_of(ways, [&](auto way) { return change.find(way) != nullptr; })) {
      for (const std::string_view way : ways) entry->erase(way);
      for (const auto& [key, way] : details) {
        if (change.find(way) == nullptr) entry->erase(key);
      }
    }
    for (const Document& item : change.items) entry->set(item.key, item);
    check_entry(point.workload.program, *entry);
  }
  return entries;
}

std::vector<Array> choose_arrays(const Point& point, ir::Program& program, const FlatEntry& flat,
                                 std::vector<std::string>& notes) {
  return Chooser(point, program, flat, notes).choose();
}

}  // namespace loopcast::spmd
