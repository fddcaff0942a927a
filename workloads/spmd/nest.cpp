#include "workloads/spmd/nest.hpp"

#include <algorithm>

#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

class Analyzer {
 public:
  Analyzer(const Context& context, Nest& nest)
      : context_(context),
        program_(context.code.program),
        nest_(nest),
        foresight_(program_, *nest.root, context.opaque) {}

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
    for (const ExprPtr& expr : {stmt.expr, stmt.loop.condition, stmt.loop.advance}) {
      refer(expr, active, node, !is_loop || foresight_.follows(stmt));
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
    bool branches = false;
    ir::for_each_stmt(
        stmt, [&](const Stmt& inner) { branches = branches || inner.kind == Stmt::Kind::If; });
    const Variables written = context_.uses(stmt).written;
    std::vector<Owners> homes;
    bool looks_up = false;
    for (Owners home : homes_in(stmt)) {
      std::erase_if(home, [&](const Owner& owner) { return context_.includes(active, owner); });
      if (home.empty()) return {};
      for (const Owner& owner : home) {
        const bool loads = context_.axis(owner).table || reads_memory(owner.subscript.value().expr);
        if (!is_fixed(owner.subscript, written) || (branches && loads)) return {};
        looks_up = looks_up || !is_regular(owner.subscript);
      }
      const auto covers = [&](const Owners& known) {
        return std::ranges::all_of(
            known, [&](const Owner& owner) { return context_.includes(home, owner); });
      };
      if (std::ranges::none_of(homes, covers)) homes.push_back(std::move(home));
    }
    return looks_up && homes.size() > 1 && is_contained(context_, nest_, stmt)
               ? homes
               : std::vector<Owners>{};
  }

  bool is_fixed(const Linear& value, Variables written) const {
    if (written.contains(hidden_state) && reads_memory(value.value().expr)) return false;
    written.insert(context_.opaque.begin(), context_.opaque.end());
    return value.varying(written).terms.empty();
  }

  Owners guards_of(const Stmt& stmt, const Owners& open) const {
    if (open.empty() || !is_contained(context_, nest_, stmt)) return {};
    const Uses uses = context_.uses(stmt);
    Owners guards;
    for (const Owner& owner : open) {
      // Outside the test that protects it, a subscript may be out of range.
      const bool looks_up =
          context_.axis(owner).table || reads_memory(owner.subscript.value().expr);
      if (looks_up && stmt.kind == Stmt::Kind::If) continue;
      if (is_fixed(owner.subscript, uses.written)) guards.push_back(owner);
    }
    if (!nest_.elementwise) return guards;
    Index ranks = 1;
    for (const Owner& guard : guards) ranks *= context_.axis(guard).owners;
    const Foresight foresight(program_, stmt, context_.opaque);
    return ranks == context_.out.communication.ranks && others_follow(stmt, foresight) ? guards
                                                                                       : Owners{};
  }

  /// Whether the ranks that only send can keep step with the one that runs the statement.
  bool others_follow(const Stmt& stmt, const Foresight& foresight) const {
    for (const Access& access : context_.accesses(stmt.expr)) {
      if (!foresight.knows(context_.number(access).expr)) return false;
    }
    if (anchor_of(stmt) != nullptr) return true;
    if (stmt.kind == Stmt::Kind::If && !foresight.knows(stmt.expr)) return false;
    if (stmt.kind == Stmt::Kind::Loop && !foresight.follows(stmt)) return false;
    return std::ranges::all_of(stmt.body,
                               [&](const Stmt& child) { return others_follow(child, foresight); });
  }

  std::optional<Owner> reducible(const Stmt& loop, const Owners& open) const {
    const auto bounds = bounds_of(loop);
    if (nest_.elementwise || !bounds || breaks(loop.body[1])) return {};
    if (!is_contained(context_, nest_, loop)) return {};
    Variables header = context_.uses(loop.body[0]).written;
    header.merge(uses_of(program_, loop.loop.advance).written);
    const Uses body = context_.uses(loop.body[1]);
    if (header != Variables{bounds->counter} || !is_fixed(bounds->last, body.written)) return {};
    for (const int id : body.exposed) {
      const bool carried =
          body.written.contains(id) && !context_.opaque.contains(id) && !body.declared.contains(id);
      if (carried && std::ranges::count(nest_.accumulators, id, &Accumulator::variable) == 0)
        return {};
    }
    for (const Owner& owner : open) {
      const Index scale = owner.subscript.factor_of(bounds->counter);
      const bool suits = context_.axis(owner).kind == Axis::Kind::Block
                             ? scale > 0
                             : scale == 1 && bounds->step == 1;
      if (suits &&
          is_fixed(owner.subscript.without(bounds->counter), context_.uses(loop).written)) {
        return owner;
      }
    }
    return {};
  }

  /// Whether it is linear in loops with linear bounds.
  bool is_regular(const Linear& subscript) const {
    const auto parts = wrapped(subscript);
    const Linear& plain = parts ? parts->first : subscript;
    return extreme(nest_, loops_, plain, false) || extreme(nest_, loops_, plain, true);
  }

  /// Whether a section can describe it.
  bool is_regular(const Reference& reference) const {
    std::vector<Linear> subscripts = reference.access.subscripts;
    for (const Owner& owner : reference.owners) subscripts.push_back(owner.subscript);
    return !reference.sifted && std::ranges::all_of(subscripts, [&](const Linear& subscript) {
      return is_regular(subscript);
    });
  }

  bool wants_inspector(const Reference& reference) const {
    const distribution::ArrayShape& shape = context_.arrays[reference.access.array].shape;
    if (context_.strategy == Strategy::Compiled || nest_.elementwise) return false;
    if (context_.strategy == Strategy::Enumerated && !shape.in_place) return true;
    const bool listed = std::ranges::any_of(
        shape.layout.axes, [](const Axis& axis) { return axis.kind == Axis::Kind::Table; });
    return !reference.local && (listed || inspects_remote || !is_regular(reference));
  }

  void refer(const ExprPtr& expr, const Owners& active, Node& node, bool foreseen) const {
    for (Access& access : context_.accesses(expr)) {
      Reference reference{std::move(access), active, loops_, statements_};
      reference.sifted = sifted_;
      reference.local =
          std::ranges::all_of(context_.owners_of(reference.access),
                              [&](const Owner& owner) { return context_.includes(active, owner); });
      if (reference.access.writes && !reference.local) {
        throw Error(program_.locate(expr->position),
                    ir::to_text(program_, *reference.access.expr) +
                        " is distributed, but is assigned inside a larger expression",
                    "give the assignment a statement of its own");
      }
      reference.inspected =
          foreseen && !reference.access.writes && wants_inspector(reference) &&
          foresight_.knows(context_.number(reference.access).expr) &&
          std::ranges::all_of(loops_, [&](const Stmt* loop) { return foresight_.follows(*loop); });
      node.references.push_back(std::move(reference));
    }
  }

  const Context& context_;
  const ir::Program& program_;
  Nest& nest_;
  const Foresight foresight_;
  std::vector<const Stmt*> loops_;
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
        std::ranges::find_if(counters, [&](int id) { return value.factor_of(id) != 0; });
    return found != counters.end() && value.terms.size() == 1 ? *found : -1;
  };
  const auto is_plain = [](const Axis& axis) {
    return axis.kind == Axis::Kind::Whole || axis.kind == Axis::Kind::Block;
  };
  Variables met;
  for (int at = 0; at < std::ssize(read.access.subscripts); ++at) {
    const Linear& subscript = read.access.subscripts[at];
    if (!is_plain(context.axis(read.access.array, at))) return false;
    if (!subscript.terms.empty() && !met.insert(counter_of(subscript)).second) return false;
  }
  return met == counters && !read.access.conditional &&
         std::ranges::all_of(read.owners, [&](const Owner& owner) {
           return is_plain(context.axis(owner)) && counter_of(owner.subscript) >= 0;
         });
}

bool is_foreseeable(const Context& context, const Nest& nest) {
  bool is =
      context.takes_shortcuts && context.strategy == Strategy::Enumerated && !context.overlaps;
  nest.for_each_node([&](const Node& node) { is = is && node.stmt->kind != Stmt::Kind::If; });
  nest.for_each_reference(
      [&](const Reference& read) { is = is && (!read.inspected || reads_a_box(context, read)); });
  return is;
}

void visit_nodes(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  for (const Node& child : node.children) visit_nodes(child, visit);
}

}  // namespace

void Nest::for_each_node(const std::function<void(const Node&)>& visit) const {
  visit_nodes(tree, visit);
}

void Nest::for_each_reference(const std::function<void(const Reference&)>& visit) const {
  for_each_node([&](const Node& node) { std::ranges::for_each(node.references, visit); });
}

void group_after_lookups(const ir::Program& program, const std::vector<Array>& arrays, Stmt& body) {
  ir::change_each_stmt(body, [&](Stmt& loop) {
    if (loop.kind != Stmt::Kind::Loop) return;
    Stmts& parts = loop.body[1].body;
    Variables steering;
    std::size_t first_store = parts.size();
    for (std::size_t at = parts.size(); at-- > 0;) {
      ir::for_each_stmt(parts[at], [&](const Stmt& stmt) {
        for (const Access& access : accesses_in(program, arrays, stmt.expr)) {
          if (!access.writes) continue;
          first_store = at;
          for (const Linear& subscript : access.subscripts) {
            steering.merge(uses_of(program, subscript.value().expr).read);
          }
        }
      });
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
  nest.for_each_reference([&](const Reference& read) {
    analyzer.inspects_remote = analyzer.inspects_remote || (context.overlaps && read.inspected);
  });
  if (analyzer.inspects_remote) nest.tree = analyzer.place(root, {});
  nest.foreseeable = is_foreseeable(context, nest);
  return nest;
}

bool is_contained(const Context& context, const Nest& nest, const Stmt& stmt) {
  const Uses uses = context.uses(stmt);
  const Variables& live = context.liveness.at(&stmt);
  return !uses.jumps && std::ranges::all_of(uses.written, [&](int id) {
    if (id == hidden_state) return false;
    return context.opaque.contains(id) || uses.declared.contains(id) || !live.contains(id) ||
           std::ranges::count(nest.accumulators, id, &Accumulator::variable) > 0;
  });
}

}  // namespace loopcast::spmd
