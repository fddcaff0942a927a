#include "workloads/spmd/nest.hpp"

#include <algorithm>

#include "workloads/c/counted.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/constant_loops.hpp"

namespace loopcast::spmd {
namespace {

class Analyzer {
 public:
  Analyzer(const Context& context, Nest& nest)
      : context_(context),
        program_(context.code.program),
        nest_(nest),
        binding_(program_, *nest.root, context.opaque) {}

  Node place(const Stmt& stmt, Owners active) {
    Node node{&stmt};
    const Owners* anchor = anchor_of(stmt);
    const bool is_leaf = anchor != nullptr || (stmt.body.empty() && stmt.expr);
    node.accumulates = anchor != nullptr;
    Owners open = common_home(stmt);
    std::erase_if(open, [&](const Owner& owner) { return context_.includes(active, owner); });
    node.guards = is_leaf ? open : guards_of(stmt, open);
    if (is_leaf && !open.empty() && !is_contained(context_, nest_, stmt)) {
      throw Error(program_.locate(stmt.position),
                  "this statement assigns a distributed element and something else",
                  "give each assignment a statement of its own");
    }
    active.insert(active.end(), node.guards.begin(), node.guards.end());
    ++statements_;
    if (!is_leaf) node.any_of = alternatives_of(stmt, active);
    const bool was_sifted = std::exchange(sifted_, sifted_ || !node.any_of.empty());
    if (is_leaf) {
      ir::for_each_stmt(stmt, [&](const Stmt& part) { refer(part.expr, active, node, true); });
      return node;
    }
    const bool is_loop = stmt.kind == Stmt::Kind::Loop;
    for (const ExprPtr& expr : own_exprs(stmt)) {
      refer(expr, active, node, !is_loop || binding_.follows(stmt));
    }
    for (const Stmt& child : stmt.body) {
      if (is_loop && &child == &stmt.body[1]) {
        node.reduced = reducible(stmt, open);
        if (node.reduced) active.push_back(*node.reduced);
        loops_.push_back(&stmt);
      }
      node.children.push_back(place(child, active));
    }
    if (is_loop) loops_.pop_back();
    sifted_ = was_sifted;
    return node;
  }

  bool inspects_remote = false;  ///< Even the regular reads that may leave the rank.

 private:
  const Owners* anchor_of(const Stmt& stmt) const {
    for (const Accumulator& accumulator : nest_.accumulators) {
      if (accumulator.updates.contains(&stmt)) return &accumulator.updates.at(&stmt);
    }
    return nullptr;
  }

  /// The ranks of each assignment inside `stmt`.
  std::vector<Owners> homes_in(const Stmt& stmt) const {
    std::vector<Owners> homes;
    ir::for_each_stmt(stmt, [&](const Stmt& inner) {
      if (const Owners* anchor = anchor_of(inner)) homes.push_back(*anchor);
      for (const Access& access : context_.accesses(inner.expr)) {
        if (access.writes) homes.push_back(context_.owners_of(access));
      }
    });
    return homes;
  }

  /// What they all have in common.
  Owners common_home(const Stmt& stmt) const {
    const std::vector<Owners> homes = homes_in(stmt);
    Owners common = homes.empty() ? Owners{} : homes[0];
    for (const Owners& home : homes) {
      std::erase_if(common, [&](const Owner& owner) { return !context_.includes(home, owner); });
    }
    return common;
  }

  /// The different homes of a block that assigns elements which are looked up, such as the two ends
  /// of an edge. Empty if every rank has to enter it.
  std::vector<Owners> alternatives_of(const Stmt& stmt, const Owners& active) const {
    if (nest_.elementwise || sifted_ || stmt.kind != Stmt::Kind::Block || loops_.empty()) return {};
    const bool branches = has_stmt(stmt, Stmt::Kind::If);
    const Variables written = context_.uses(stmt).written;
    std::vector<Owners> homes;
    bool looks_up = false;
    for (Owners home : homes_in(stmt)) {
      std::erase_if(home, [&](const Owner& owner) { return context_.includes(active, owner); });
      if (home.empty()) return {};
      for (const Owner& owner : home) {
        if (!context_.is_fixed(owner.subscript, written) || (branches && loads(owner))) return {};
        looks_up = looks_up || !is_regular(owner.subscript);
      }
      const auto covers = [&](const Owners& known) { return context_.includes_all(home, known); };
      if (std::ranges::none_of(homes, covers)) homes.push_back(std::move(home));
    }
    if (!looks_up || homes.size() < 2 || !is_contained(context_, nest_, stmt)) return {};
    return homes;
  }

  /// Whether finding the owner takes a load. Outside the test that protects it, that may be out of
  /// range.
  bool loads(const Owner& owner) const {
    return context_.axis(owner).table || reads_memory(value_of(owner.subscript).expr);
  }

  Owners guards_of(const Stmt& stmt, const Owners& open) const {
    if (open.empty() || !is_contained(context_, nest_, stmt)) return {};
    const Variables written = context_.uses(stmt).written;
    Owners guards;
    for (const Owner& owner : open) {
      if (loads(owner) && stmt.kind == Stmt::Kind::If) continue;
      if (context_.is_fixed(owner.subscript, written)) guards.push_back(owner);
    }
    if (!nest_.elementwise) return guards;
    Index ranks = 1;
    for (const Owner& guard : guards) ranks *= context_.axis(guard).owners;
    const BindingTimes binding(program_, stmt, context_.opaque);
    const bool is_one_rank = ranks == context_.out.communication.ranks;
    return is_one_rank && others_follow(stmt, binding) ? guards : Owners{};
  }

  /// Whether the ranks that only send can keep step with the one that runs the statement.
  bool others_follow(const Stmt& stmt, const BindingTimes& binding) const {
    for (const Access& access : context_.accesses(stmt.expr)) {
      if (!binding.knows(context_.number(access).expr)) return false;
    }
    if (anchor_of(stmt) != nullptr) return true;
    if (stmt.kind == Stmt::Kind::If && !binding.knows(stmt.expr)) return false;
    if (stmt.kind == Stmt::Kind::Loop && !binding.follows(stmt)) return false;
    return std::ranges::all_of(stmt.body,
                               [&](const Stmt& child) { return others_follow(child, binding); });
  }

  std::optional<Owner> reducible(const Stmt& loop, const Owners& open) const {
    const auto bounds = bounds_of(loop);
    if (nest_.elementwise || !bounds || c::jumps_out(loop.body[1], Stmt::Kind::Break)) return {};
    if (!is_contained(context_, nest_, loop)) return {};
    const Uses body = context_.uses(loop.body[1]);
    if (!only_counts(program_, loop) || !context_.is_fixed(bounds->last, body.written)) return {};
    for (const int id : body.carried()) {
      if (!context_.opaque.contains(id) && !nest_.accumulates(id)) return {};
    }
    for (const Owner& owner : open) {
      const Index scale = factor_of(owner.subscript, bounds->counter);
      const bool suits = context_.axis(owner).kind == Axis::Kind::Block
                             ? scale > 0
                             : scale == 1 && bounds->step == 1;
      const Linear offset = without(owner.subscript, bounds->counter);
      if (suits && context_.is_fixed(offset, context_.uses(loop).written)) return owner;
    }
    return {};
  }

  /// Whether it is linear in loops with linear bounds.
  bool is_regular(const Linear& subscript) const {
    const Linear plain = unwrapped(subscript).first;
    return extreme(nest_, loops_, plain, false) || extreme(nest_, loops_, plain, true);
  }

  /// Whether a section can describe it.
  bool is_regular(const Reference& reference) const {
    const auto suits = [&](const Linear& subscript) { return is_regular(subscript); };
    return !reference.sifted && std::ranges::all_of(reference.access.subscripts, suits) &&
           std::ranges::all_of(reference.owners, suits, &Owner::subscript);
  }

  bool wants_inspector(const Reference& reference) const {
    const distribution::ArrayShape& shape = context_.arrays[reference.access.array].shape;
    if (context_.strategy == Strategy::Compiled || nest_.elementwise) return false;
    if (context_.strategy == Strategy::Enumerated && !shape.in_place) return true;
    const bool listed = std::ranges::any_of(
        shape.layout.axes, [](const Axis& axis) { return axis.kind == Axis::Kind::Table; });
    return !reference.local && (listed || inspects_remote || !is_regular(reference));
  }

  void refer(const ExprPtr& expr, const Owners& active, Node& node, bool inspectable) const {
    for (Access& access : context_.accesses(expr)) {
      Reference reference{std::move(access), active, loops_, statements_};
      reference.sifted = sifted_;
      reference.local = context_.includes_all(active, context_.owners_of(reference.access));
      if (reference.access.writes && !reference.local) {
        throw Error(program_.locate(expr->position),
                    ir::to_text(program_, *reference.access.expr) +
                        " is distributed, but is assigned inside a larger expression",
                    "give the assignment a statement of its own");
      }
      reference.inspected =
          inspectable && !reference.access.writes && wants_inspector(reference) &&
          binding_.knows(context_.number(reference.access).expr) &&
          std::ranges::all_of(loops_, [&](const Stmt* loop) { return binding_.follows(*loop); });
      node.references.push_back(std::move(reference));
    }
  }

  const Context& context_;
  const ir::Program& program_;
  Nest& nest_;
  const BindingTimes binding_;
  LoopChain loops_;
  int statements_ = 0;
  bool sifted_ = false;
};

/// Whether each iteration of each loop reads another element, at a place that is known beforehand.
bool reads_a_box(const Context& context, const Reference& read) {
  Variables counters;
  for (const Stmt* loop : read.loops) {
    if (!constant_steps(context.code.program, *loop)) return false;
    counters.insert(loop->loop.counted->counter);
  }
  const auto counter_of = [&](const Linear& value) {
    const auto found =
        std::ranges::find_if(counters, [&](int id) { return factor_of(value, id) != 0; });
    return found != counters.end() && terms_of(value).size() == 1 ? *found : -1;
  };
  const auto is_plain = [](const Axis& axis) {
    return axis.kind == Axis::Kind::Whole || axis.kind == Axis::Kind::Block;
  };
  Variables met;
  for (int at = 0; at < std::ssize(read.access.subscripts); ++at) {
    const Linear& subscript = read.access.subscripts[at];
    if (!is_plain(context.axis(read.access.array, at))) return false;
    if (!subscript.constant() && !met.insert(counter_of(subscript)).second) return false;
  }
  return met == counters && !read.access.conditional &&
         std::ranges::all_of(read.owners, [&](const Owner& owner) {
           return is_plain(context.axis(owner)) && counter_of(owner.subscript) >= 0;
         });
}

bool has_closed_form(const Context& context, const Nest& nest) {
  if (!context.takes_shortcuts || context.strategy != Strategy::Enumerated || context.overlaps)
    return false;
  return !nest.tree.any([](const Node& node) { return node.stmt->kind == Stmt::Kind::If; }) &&
         std::ranges::all_of(nest.references(), [&](const Reference* read) {
           return !read->inspected || reads_a_box(context, *read);
         });
}

}  // namespace

bool Nest::accumulates(int variable) const {
  return std::ranges::count(accumulators, variable, &Accumulator::variable) > 0;
}

bool Node::any(const std::function<bool(const Node&)>& test) const {
  return test(*this) ||
         std::ranges::any_of(children, [&](const Node& child) { return child.any(test); });
}

std::vector<const Reference*> Nest::references() const {
  std::vector<const Reference*> all;
  tree.any([&](const Node& node) {
    for (const Reference& reference : node.references) all.push_back(&reference);
    return false;
  });
  return all;
}

void group_after_lookups(const ir::Program& program, const std::vector<Array>& arrays, Stmt& body) {
  ir::change_each_stmt(body, [&](Stmt& loop) {
    if (loop.kind != Stmt::Kind::Loop) return;
    Stmts& parts = loop.body[1].body;
    Variables steering;
    std::size_t first_store = parts.size();
    for (std::size_t at = parts.size(); at-- > 0;) {
      for (const Access& access : accesses_in(program, arrays, parts[at])) {
        if (!access.writes) continue;
        first_store = at;
        for (const Linear& subscript : access.subscripts)
          steering.merge(uses_of(program, value_of(subscript).expr).read);
      }
    }
    for (std::size_t at = first_store; at-- > 0;) {
      if (!parts[at].body.empty() || !overlap(uses_of(program, parts[at]).written, steering))
        continue;
      const auto rest = parts.begin() + static_cast<Index>(at) + 1;
      Stmt group = ir::make_block({rest, parts.end()}, rest->position);
      parts.erase(rest, parts.end());
      parts.push_back(std::move(group));
      return;
    }
  });
}

Nest analyze(const Context& context, const Stmt& root, bool elementwise) {
  Nest nest{&root, context.uses(root), find_accumulators(context, root), {}, elementwise};
  Analyzer analyzer(context, nest);
  nest.tree = analyzer.place(root, {});
  // To tell which iterations must wait, an inspector has to see all that they read.
  analyzer.inspects_remote =
      context.overlaps && std::ranges::any_of(nest.references(), &Reference::inspected);
  if (analyzer.inspects_remote) nest.tree = analyzer.place(root, {});
  nest.closed_form = has_closed_form(context, nest);
  return nest;
}

bool is_contained(const Context& context, const Nest& nest, const Stmt& stmt) {
  const Uses uses = context.uses(stmt);
  const Variables& live = context.liveness.at(&stmt);
  return !uses.jumps && std::ranges::all_of(uses.written, [&](int id) {
    if (id == hidden_state) return false;
    return context.opaque.contains(id) || uses.declared.contains(id) || !live.contains(id) ||
           nest.accumulates(id);
  });
}

}  // namespace loopcast::spmd
