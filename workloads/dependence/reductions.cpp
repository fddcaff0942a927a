#include "workloads/dependence/reductions.hpp"

#include <algorithm>

#include "workloads/dependence/stack.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

/// Threads that update fewer places than this keep meeting in them.
constexpr int few_places = 8;

/// `e` in `variable[e]...`, or 0 in `*variable`; null if `expr` has another form.
ExprPtr first_subscript(const Expr* expr, int variable) {
  while (expr != nullptr &&
         (expr->kind == Expr::Kind::Index || expr->kind == Expr::Kind::Dereference)) {
    const Expr* base = expr->operands[0].get();
    if (base->kind == Expr::Kind::Cast && base->operands[0]->type->is_array())
      base = base->operands[0].get();
    if (base->kind == Expr::Kind::Variable && base->id == variable) {
      return expr->kind == Expr::Kind::Index ? expr->operands[1] : ir::make_integer(0);
    }
    expr = base;
  }
  return nullptr;
}

/// Whether the text of `expr` means the same before the loop as inside it.
bool is_fixed(const View& view, const ExprPtr& expr) {
  return is_invariant(view.program, expr, *view.instance.stmt);
}

/// A clause touches its whole section, which must therefore exist.
bool is_unconditional(View& view, const Reference& reference) {
  Poly guard = reference.access->guard;
  for (int id = reference.access->loop; id >= view.loop; id = view.model.loops[id].parent) {
    const LoopInstance& loop = view.model.loops[id];
    if (guard != view.symbols.both(loop.reached, loop.bounds)) return false;
    guard = loop.reached;
  }
  return true;
}

struct Section {
  ExprPtr first, length;
  Poly start, count;
};

/// One fixed element or row, or those from 0 up to the limit of an inner loop.
std::optional<Section> section_of(View& view, const Reference& reference, int variable) {
  const ExprPtr subscript = first_subscript(reference.access->expr, variable);
  if (!subscript || reference.access->frame != view.instance.frame ||
      !is_unconditional(view, reference)) {
    return std::nullopt;
  }
  const auto varies = [&](const Step& step) { return view.symbols.home(step.index) >= view.loop; };
  const std::vector<Step>& steps = reference.address.steps;
  if (is_fixed(view, subscript) && std::ranges::none_of(steps, varies)) {
    return Section{subscript, ir::make_integer(1), steps.front().index, 1};
  }
  const Expr& plain = *ir::without_casts(subscript);
  for (int id = reference.access->loop; id > view.loop; id = view.model.loops[id].parent) {
    const LoopInstance& loop = view.model.loops[id];
    if (loop.counter < 0) continue;
    const ir::CountedLoop& header = *loop.stmt->loop.counted;
    const Poly last = view.resolved(loop.last);
    const bool is_known = last.constant()
                              ? *last.constant() >= 0
                              : is_known_to_the_preprocessor(view.program, header.limit);
    if (plain.kind == Expr::Kind::Variable && plain.id == header.counter && is_known &&
        loop.exact && loop.step == 1 && header.compare == Operator::Less &&
        ir::integer_value(header.first) == 0 && is_fixed(view, header.limit)) {
      return Section{header.first, header.limit, 0, last + 1};
    }
  }
  return std::nullopt;
}

}  // namespace

Operator common_update(const View& view, int region) {
  const Operator op = view.references.at(region).front().access->reduction;
  for (const Reference& reference : view.references.at(region)) {
    if (reference.access->reduction != op) return Operator::None;
  }
  return op;
}

std::optional<ir::Reduction> reduction_clause(View& view, int region) {
  const std::vector<Reference>& references = view.references.at(region);
  ir::Reduction whole{common_update(view, region), view.variable_of(region)};
  if (whole.op == Operator::None || whole.variable < 0) return std::nullopt;
  const ir::Variable& variable = view.program.variables[whole.variable];
  const ir::Type& type = *variable.type;
  const ir::TypePtr number = ir::innermost_element(type.element ? type.element : variable.type);
  const bool by_name = std::ranges::all_of(references, [&](const Reference& reference) {
    return ir::same_type(*reference.access->type, *number) &&
           (!type.is_pointer() || (reference.access->frame == view.instance.frame &&
                                   first_subscript(reference.access->expr, whole.variable)));
  });
  if (!by_name ||
      !(type.is_pointer() ? is_fixed(view, ir::make_variable(whole.variable, variable.type))
                          : view.is_named_inside(region))) {
    return std::nullopt;
  }
  if (!type.element) return whole;

  // A size that hangs on macros is left to `stack_use`.
  const auto fits = [&](const std::optional<std::int64_t>& count) {
    if (type.element->bytes < 0)
      return is_known_to_the_preprocessor(view.program, ir::size_of(type.element));
    return type.element->bytes > 0 && count.value_or(1) <= largest_copy_bytes / type.element->bytes;
  };
  const std::optional<Section> section = section_of(view, references.front(), whole.variable);
  const bool agreed = section && std::ranges::all_of(references, [&](const Reference& reference) {
                        const std::optional<Section> own =
                            section_of(view, reference, whole.variable);
                        return own && own->start == section->start && own->count == section->count;
                      });
  // One element of a matrix would take its whole row along.
  if (agreed && fits(section->count.constant()) &&
      (section->count != 1 || !type.element->is_array())) {
    const auto count = section->count.constant();
    const bool is_written = !count || is_known_to_the_preprocessor(view.program, section->length);
    return ir::Reduction{whole.op, whole.variable, section->first,
                         is_written ? section->length : ir::make_integer(*count)};
  }
  // A parameter's declared extent binds no caller, so only an array that is seen has a real one.
  const int array = view.model.regions[region].variable;
  if (agreed || array < 0) return std::nullopt;
  const ir::Type& real = *view.program.variables[array].type;
  if (!real.extent || !is_known_to_the_preprocessor(view.program, real.extent) ||
      ir::integer_value(real.extent).value_or(1) < 1 || !fits(ir::integer_value(real.extent)))
    return std::nullopt;
  if (type.is_array()) return whole;
  const auto held = view.instance.values.find(whole.variable);
  const ExprPtr& declared = variable.declared_type->extent;
  if (held == view.instance.values.end() || byte_offset(held->second.address) != 0 || !declared ||
      !ir::same_type(*real.element, *type.element) ||
      ir::to_text(view.program, *declared) != ir::to_text(view.program, *real.extent))
    return std::nullopt;
  return ir::Reduction{whole.op, whole.variable, ir::make_integer(0), real.extent};
}

std::vector<const Access*> updates_of(const View& view, int region) {
  std::vector<const Access*> found;
  for (const Reference& reference : view.references.at(region)) {
    const Access& access = *reference.access;
    if (access.write && !access.summary && access.reduction != Operator::None)
      found.push_back(&access);
  }
  return found;
}

bool is_contended(View& view, const Access& update) {
  const std::vector<LoopInstance>& loops = view.model.loops;
  const auto is_brief = [&](int id) {
    const Range span = view.symbols.range(loops[id].last - loops[id].first);
    return id > view.loop && loops[id].counter >= 0 && std::max(-span.low, span.high) < few_places;
  };
  for (const Poly& part : coordinates(update.address)) {
    for (const int leaf : view.symbols.leaves(view.resolved(part))) {
      const Symbol& symbol = view.symbols[leaf];
      if (symbol.home >= view.loop &&
          (symbol.kind != Symbol::Kind::Counter || !is_brief(symbol.home)))
        return false;
    }
  }
  // Once for each run of a long inner loop is seldom enough.
  for (int id = view.loop + 1; id < std::ssize(loops) && update.loop == view.loop; ++id) {
    if (view.model.common_loop(id, view.loop) == view.loop && !is_brief(id)) return false;
  }
  return true;
}

std::string reduction_name(Operator op) {
  if (op == Operator::Add) return "sum";
  if (op == Operator::Multiply) return "product";
  if (op == Operator::Min) return "minimum";
  return op == Operator::Max ? "maximum" : "bitwise reduction";
}

}  // namespace loopcast::dependence
