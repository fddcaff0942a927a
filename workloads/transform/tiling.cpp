#include "workloads/transform/tiling.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/transform/carried.hpp"
#include "workloads/transform/nest.hpp"

namespace loopcast::transform {
namespace {

using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;

/// More iterations than any loop has, and far from overflow.
constexpr std::int64_t one_tile = std::int64_t{1} << 40;

ExprPtr number(std::int64_t value) { return ir::make_integer(value, ir::long_type()); }

/// Gives `loop` this header. A first slot that declared the counter still does.
void set_header(const ir::Program& program, Stmt& loop, const ir::CountedLoop& header) {
  const ir::TypePtr& type = program.variables[header.counter].type;
  const ExprPtr counter = ir::with_position(ir::make_variable(header.counter, type), loop.position);
  loop.body[0] = loop.body[0].kind == Stmt::Kind::Declare
                     ? ir::make_declare(header.counter, header.first, loop.position)
                     : ir::make_statement(ir::make_assign(counter, header.first));
  loop.loop.condition =
      ir::make_binary(header.compare, ir::make_cast(header.limit->type, counter), header.limit);
  if (!loop.loop.advance) loop.loop.advance = ir::make_assign(counter, header.step, Operator::Add);
  loop.loop.counted = header;
}

class Tiler {
 public:
  Tiler(ir::Program& program, const TileableNest& nest, const Stmt& head)
      : program_(program),
        nest_(nest),
        levels_(levels_from(head)),
        ranges_(enclosing_ranges(program, levels_)),
        core_(nest.loops.size() - 1),
        carried_(program, nest, levels_, ranges_) {}

  Stmt run(const ExprPtr& size) {
    const ir::Position position = levels_[0].loop->position;
    std::vector<Stmt> steps;
    if (const auto known = ir::integer_value(size)) {
      size_ = number(*known > 0 ? std::min(*known, one_tile) : one_tile);
    } else {
      size_ = add_variable("tile_size", position);
      steps.push_back(ir::make_declare(size_->id, ir::make_cast(ir::long_type(), size), position));
      const ExprPtr positive = ir::make_binary(Operator::Greater, size_, number(0));
      const ExprPtr capped = ir::make_binary(Operator::Min, size_, number(one_tile));
      steps.push_back(ir::make_statement(
          ir::make_assign(size_, ir::make_conditional(positive, capped, number(one_tile)))));
    }
    carried_.allocate(steps);
    for (std::size_t level = 0; level < core_; ++level) {
      if (!nest_.form.repeats[level]) add_own_nest(level, levels_[level].before, steps);
    }
    steps.push_back(tiles());
    for (std::size_t level = nest_.form.sinks ? 0 : core_; level-- > 0;)
      add_own_nest(level, levels_[level].after, steps);
    carried_.release(steps);
    return ir::make_block(std::move(steps), position);
  }

 private:
  ExprPtr add_variable(const std::string& name, const ir::Position& position) {
    program_.variables.push_back({.name = name,
                                  .type = ir::long_type(),
                                  .declared_type = ir::long_type(),
                                  .function = nest_.function,
                                  .position = position});
    return ir::with_position(
        ir::make_variable(static_cast<int>(program_.variables.size()) - 1, ir::long_type()),
        position);
  }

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
    if (std::all_of(part.begin(), part.end(), does_nothing)) return;
    const bool is_before = &part == &levels_[depth].before;
    const auto renumber = [&](Stmt& loop) {
      loop.loop.id = program_.loop_count++;
      loop.loop.label += is_before ? "/before" : "/after";
    };
    std::vector<Stmt> body = is_before ? std::vector<Stmt>{} : declarations(depth);
    if (depth + 1 == core_ && !is_before) carried_.restore(body);
    for (const Stmt* step : part) body.push_back(*step);
    if (depth + 1 == core_ && is_before) carried_.save(body);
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
    const Range own = own_range(loop);
    const bool rising = own.step > 0;
    const ir::TypePtr& type = program_.variables[header.counter].type;
    const bool narrow = type->is_signed && header.limit->type->is_signed &&
                        header.limit->type->bytes <= type->bytes && type->bytes >= 4;
    const ExprPtr end = ir::make_binary(
        Operator::Add, start, ir::make_binary(Operator::Multiply, size_, number(own.step)));
    const bool inclusive =
        header.compare == Operator::LessEqual || header.compare == Operator::GreaterEqual;
    const ExprPtr own_end =
        ir::make_binary(Operator::Add, ir::make_cast(ir::long_type(), header.limit),
                        number(!inclusive ? 0
                               : rising   ? 1
                                          : -1));
    header.first = ir::make_cast(
        type, ir::make_binary(rising ? Operator::Max : Operator::Min, own.first, start));
    header.compare = rising ? Operator::Less : Operator::Greater;
    header.limit = ir::make_binary(rising ? Operator::Min : Operator::Max, own_end, end);
    if (narrow) header.limit = ir::make_cast(type, header.limit);
    set_header(program_, loop, header);
  }

  /// The last value that the level's tiles cover. Statements that sink need a tile to run in, even
  /// if the loop itself never runs.
  ExprPtr last_tiled(std::size_t level) const {
    const Range& range = ranges_[level];
    return nest_.form.sinks && level > 0 ? ir::make_binary(Operator::Max, range.first, range.last)
                                         : range.last;
  }

  /// The statements after the loop inside `depth`, for the one tile in which it and those inside it
  /// end. The tiles at the edges take the ends that lie beyond them.
  Stmt sunk(std::size_t depth, const std::vector<ExprPtr>& starts) const {
    std::map<int, ExprPtr> ends;  // By counter.
    ExprPtr here;
    for (std::size_t level = depth + 1; level <= core_; ++level) {
      const Stmt& loop = *levels_[level].loop;
      const ExprPtr last = ir::rewrite(own_range(loop).last, [&](const ExprPtr& part) {
        const bool has_ended = part->kind == ir::Expr::Kind::Variable && ends.contains(part->id);
        return has_ended ? ir::make_cast(part->type, ends.at(part->id)) : part;
      });
      const ExprPtr end = ir::make_binary(Operator::Add, last, number(1));
      ends[loop.loop.counted->counter] = end;
      const ExprPtr covered =
          ir::make_binary(Operator::Min, ir::make_binary(Operator::Max, end, ranges_[level].first),
                          last_tiled(level));
      const ExprPtr offset = ir::make_binary(Operator::Subtract, covered, starts[level]);
      const ExprPtr inside =
          ir::make_binary(Operator::And, ir::make_binary(Operator::GreaterEqual, offset, number(0)),
                          ir::make_binary(Operator::Less, offset, size_));
      here = here ? ir::make_binary(Operator::And, here, inside) : inside;
    }
    std::vector<Stmt> steps;
    for (const Stmt* step : levels_[depth].after) steps.push_back(*step);
    const ir::Position position = steps.front().position;
    return ir::make_if(ir::with_position(here, position),
                       ir::make_block(std::move(steps), position));
  }

  Stmt tiles() {
    const std::size_t first_tiled = nest_.shared ? 1 : 0;
    std::vector<ExprPtr> starts(core_ + 1);
    for (std::size_t level = first_tiled; level <= core_; ++level) {
      const Stmt& loop = *levels_[level].loop;
      starts[level] = add_variable(program_.variables[loop.loop.counted->counter].name + "_tile",
                                   loop.position);
    }
    Stmt nest;
    for (std::size_t level = core_ + 1; level-- > 0;) {
      std::vector<Stmt> body;
      if (level < core_ && nest_.form.repeats[level]) {
        for (const Stmt* step : levels_[level].before) body.push_back(*step);
      } else if (level < core_) {
        body = declarations(level);
      }
      if (level + 1 == core_) carried_.restore(body);
      body.push_back(std::exchange(nest, {}));
      if (level + 1 == core_) carried_.save(body);
      if (nest_.form.sinks && level < core_ && !levels_[level].after.empty())
        body.push_back(sunk(level, starts));
      nest = enclose(level, std::move(body), [&](Stmt& loop) {
        if (starts[level]) confine(loop, starts[level]);
      });
    }
    for (std::size_t level = core_ + 1; level-- > first_tiled;) {
      const Stmt& inner = *levels_[level].loop;
      const Range& range = ranges_[level];
      Stmt loop{.kind = Stmt::Kind::Loop,
                .position = inner.position,
                .loop = {.id = program_.loop_count++, .label = inner.loop.label + "/tiles"}};
      loop.body.push_back(ir::make_declare(starts[level]->id, nullptr));
      loop.body.push_back(std::exchange(nest, {}));
      set_header(program_, loop,
                 {starts[level]->id, range.first,
                  range.step > 0 ? Operator::LessEqual : Operator::GreaterEqual, last_tiled(level),
                  ir::make_binary(Operator::Multiply, size_, number(range.step))});
      nest = std::move(loop);
    }
    return nest;
  }

  ir::Program& program_;
  const TileableNest& nest_;
  const std::vector<Level> levels_;
  const std::vector<Range> ranges_;
  const std::size_t core_;
  const Carried carried_;
  ExprPtr size_;
};

}  // namespace

Stmt& tile_nest(ir::Program& program, const TileableNest& nest, const ExprPtr& size) {
  Stmt& head = const_cast<Stmt&>(*find_head(program.functions[nest.function].body, nest.loops[0]));
  Stmt tiled = Tiler(program, nest, head).run(size);
  return head = std::move(tiled);
}

}  // namespace loopcast::transform
