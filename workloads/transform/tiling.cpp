#include "workloads/transform/tiling.hpp"

#include <algorithm>
#include <cassert>
#include <map>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/transform/carried.hpp"

namespace loopcast::transform {
namespace {

using ir::ExprPtr;
using ir::Long;
using ir::Operator;
using ir::Stmt;

/// More iterations than any loop has, and far from overflow.
constexpr std::int64_t one_tile = std::int64_t{1} << 40;

void add_steps(std::vector<Stmt>& out, const std::vector<Stmt>& more) {
  out.insert(out.end(), more.begin(), more.end());
}

class Tiler {
 public:
  Tiler(ir::Program& program, const TileableNest& nest, const Stmt& head)
      : code_(program, nest.function),
        nest_(nest),
        levels_(levels_from(head)),
        core_(nest.loops.size() - 1),
        carried_(carry_scalars(program, nest, levels_[0])) {}

  Stmt run(const ExprPtr& size) {
    std::vector<Stmt> steps;
    const Long asked = code_.keep("tile_size", size, steps);
    size_ = code_.keep(
        "tile_size",
        choose(comparison(asked, Operator::Greater, 0), least(asked, one_tile), one_tile), steps);
    add_steps(steps, carried_.allocate);
    for (std::size_t level = 0; level < core_; ++level) {
      if (!nest_.form.repeats[level]) add_own_nest(level, levels_[level].before, steps);
    }
    steps.push_back(tiles());
    for (std::size_t level = nest_.form.sinks ? 0 : core_; level-- > 0;)
      add_own_nest(level, levels_[level].after, steps);
    add_steps(steps, carried_.release);
    return ir::make_block(std::move(steps), levels_[0].loop->position);
  }

 private:
  /// The level's loop and directives around `body`. Threads wait after each piece of the nest.
  Stmt enclose(std::size_t level, std::vector<Stmt> body,
               const std::function<void(Stmt&)>& change) const {
    Stmt head = *levels_[level].head;
    Stmt* loop = &head;
    for (; loop->kind != Stmt::Kind::Loop; loop = loop->body.data()) loop->directive.nowait = false;
    if (level < core_)
      loop->body[1] =
          body.size() == 1 ? std::move(body[0]) : ir::make_block(std::move(body), loop->position);
    change(*loop);
    return head;
  }

  /// What a level declares before its inner loop, without values.
  std::vector<Stmt> declarations(std::size_t level) const {
    std::vector<Stmt> declared;
    for (const Stmt* step : levels_[level].before) {
      if (step->kind == Stmt::Kind::Declare)
        declared.push_back(ir::make_declare(step->variable, nullptr, step->position));
    }
    return declared;
  }

  void add_own_nest(std::size_t depth, const std::vector<const Stmt*>& part,
                    std::vector<Stmt>& out) {
    const auto does_nothing = [](const Stmt* step) {
      return step->kind == Stmt::Kind::Declare && !step->expr;
    };
    if (std::ranges::all_of(part, does_nothing)) return;
    const bool is_before = &part == &levels_[depth].before;
    const auto renumber = [&](Stmt& loop) {
      loop.loop.id = code_.program.loop_count++;
      loop.loop.label += is_before ? "/before" : "/after";
    };
    std::vector<Stmt> body = is_before ? std::vector<Stmt>{} : declarations(depth);
    if (depth + 1 == core_ && !is_before) add_steps(body, carried_.restore);
    for (const Stmt* step : part) body.push_back(*step);
    if (depth + 1 == core_ && is_before) add_steps(body, carried_.save);
    Stmt nest = enclose(depth, std::move(body), renumber);
    for (std::size_t level = depth; level-- > 0;) {
      std::vector<Stmt> around = declarations(level);
      around.push_back(std::move(nest));
      nest = enclose(level, std::move(around), renumber);
    }
    out.push_back(std::move(nest));
  }

  void confine(Stmt& loop, const ExprPtr& start) const {
    ir::CountedLoop header = *loop.loop.counted;
    const std::int64_t step = header.step->integer;
    const bool rising = step > 0;
    const ir::TypePtr type = code_.variable(header.counter)->type;
    const bool narrow = type->is_signed && header.limit->type->is_signed &&
                        header.limit->type->bytes <= type->bytes && type->bytes >= 4;
    const bool inclusive =
        header.compare == Operator::LessEqual || header.compare == Operator::GreaterEqual;
    const Long own_end = header.limit + (!inclusive ? 0 : rising ? 1 : -1);
    const Long end = start + size_ * step;
    header.first = ir::make_cast(
        type, (rising ? greatest(header.first, start) : least(header.first, start)).expr);
    header.compare = rising ? Operator::Less : Operator::Greater;
    header.limit = (rising ? least(own_end, end) : greatest(own_end, end)).expr;
    if (narrow) header.limit = ir::make_cast(type, header.limit);
    code_.set_header(loop, header);
  }

  Long first_tiled(std::size_t level) const { return value_of(nest_.bounds[level].first); }

  /// The last value that the level's tiles cover. Statements that sink need a tile to run in, even
  /// if the loop itself never runs.
  Long last_tiled(std::size_t level) const {
    const Long last = value_of(nest_.bounds[level].last);
    return nest_.form.sinks && level > 0 ? greatest(first_tiled(level), last) : last;
  }

  /// The statements after the loop inside `depth`, for the one tile in which it and those inside it
  /// end. The tiles at the edges take the ends that lie beyond them.
  Stmt sunk(std::size_t depth, const std::vector<ExprPtr>& starts) const {
    std::map<int, ExprPtr> ends;  // By counter.
    ExprPtr here;
    for (std::size_t level = depth + 1; level <= core_; ++level) {
      const ir::Bounds own = *bounds_of(*levels_[level].loop);
      const ExprPtr end = substituted(value_of(own.last + 1).expr, ends);
      ends[own.counter] = ir::make_cast(code_.variable(own.counter)->type, end);
      const Long offset =
          least(greatest(end, first_tiled(level)), last_tiled(level)) - starts[level];
      here = both(here, both(comparison(offset, Operator::GreaterEqual, 0),
                             comparison(offset, Operator::Less, size_)));
    }
    std::vector<Stmt> steps;
    for (const Stmt* step : levels_[depth].after) steps.push_back(*step);
    const ir::Position position = steps.front().position;
    return when(ir::with_position(here, position), std::move(steps));
  }

  Stmt tiles() {
    const std::size_t outermost = nest_.shared ? 1 : 0;
    std::vector<ExprPtr> starts(core_ + 1);
    for (std::size_t level = outermost; level <= core_; ++level)
      starts[level] =
          code_.variable(code_.program.variables[nest_.bounds[level].counter].name + "_tile");
    Stmt nest;
    for (std::size_t level = core_ + 1; level-- > 0;) {
      std::vector<Stmt> body;
      if (level < core_ && nest_.form.repeats[level]) {
        for (const Stmt* step : levels_[level].before) body.push_back(*step);
      } else if (level < core_) {
        body = declarations(level);
      }
      if (level + 1 == core_) add_steps(body, carried_.restore);
      body.push_back(std::exchange(nest, {}));
      if (level + 1 == core_) add_steps(body, carried_.save);
      if (nest_.form.sinks && level < core_ && !levels_[level].after.empty())
        body.push_back(sunk(level, starts));
      nest = enclose(level, std::move(body), [&](Stmt& loop) {
        if (starts[level]) confine(loop, starts[level]);
      });
    }
    for (std::size_t level = core_ + 1; level-- > outermost;) {
      const Stmt& inner = *levels_[level].loop;
      const std::int64_t step = nest_.bounds[level].step;
      Stmt loop{.kind = Stmt::Kind::Loop,
                .position = inner.position,
                .loop = {.id = code_.program.loop_count++, .label = inner.loop.label + "/tiles"}};
      loop.body.push_back(ir::make_declare(starts[level]->id, nullptr));
      loop.body.push_back(std::exchange(nest, {}));
      code_.set_header(loop, {starts[level]->id, first_tiled(level).expr,
                              step > 0 ? Operator::LessEqual : Operator::GreaterEqual,
                              last_tiled(level).expr, (size_ * step).expr});
      nest = std::move(loop);
    }
    return nest;
  }

  ir::Builder code_;
  const TileableNest& nest_;
  const std::vector<ir::Level> levels_;
  const std::size_t core_;
  const Carried carried_;
  Long size_ = one_tile;
};

}  // namespace

Stmt& tile_nest(ir::Program& program, const TileableNest& nest, const ExprPtr& size) {
  const Stmt* const found = find_head(program.functions[nest.function].body, nest.loops[0]);
  assert(found != nullptr && nest.bounds.size() == nest.loops.size());
  Stmt& head = const_cast<Stmt&>(*found);
  return head = Tiler(program, nest, head).run(size);
}

}  // namespace loopcast::transform
