#include "studies/experiment/transforms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "sim/checks/trial.hpp"
#include "studies/experiment/loop_label.hpp"
#include "studies/experiment/settings.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/transform/parallelize.hpp"
#include "workloads/transform/tiling.hpp"

namespace loopcast {
namespace {

using transform::TileableNest;

constexpr std::int64_t largest_tile = 1'000'000'000;
/// These choose the size while the program runs; see workloads/adaptive.
const std::vector<std::string_view> tile_policies{"k-ary", "iterative", "predicted"};

void keep_original(Point& point) {
  if (!point.original) point.original = std::make_shared<const ir::Program>(point.workload.program);
}

/// 0 for none.
std::int64_t tile_size(const Document& value) {
  const std::string text = lower_case(trim(value.as_text()));
  const auto size = parse_integer(text);
  if (text == "none") return 0;
  if (size && *size >= 1 && *size <= largest_tile) return *size;
  throw Error(value.where, "the tile cannot be " + in_quotes(value.text),
              fmt::format("give none, {}, or a number of iterations from 1 to {}",
                          join(tile_policies, ", "), largest_tile));
}

/// Whether a setting for one of its loops has dealt with it.
bool is_settled(const Point& point, const TileableNest& nest) {
  return std::any_of(nest.loops.begin(), nest.loops.end(), [&](int loop) {
    const auto found = point.settings.loops.find(loop);
    return found != point.settings.loops.end() && found->second.tile;
  });
}

}  // namespace

void set_assume(Point& point, const std::string& /*name*/, const Document& value) {
  dependence::add_assumptions(point.workload, value);
  checks::vet(point.workload);
}

void set_parallelize(Point& point, const std::string& /*name*/, const Document& value) {
  if (choice_of(value, "parallelize", {"none", "auto"}) == 0) return;
  const transform::Parallelization choice = transform::choose_parallel_loops(point.workload);
  keep_original(point);
  ir::Program& program = point.workload.program;
  transform::add_directives(program, choice);
  program.notes.insert(program.notes.end(), choice.notes.begin(), choice.notes.end());
  program.notes.push_back(transform::summarize(choice));
}

void set_tile(Point& point, const std::string& label, const Document& value) {
  ir::Program& program = point.workload.program;
  const int named = label.empty() ? -1 : labelled_loop(point, label, value.where).id;
  if (const std::string name = lower_case(trim(value.as_text()));
      std::ranges::count(tile_policies, name) > 0) {
    if (named >= 0) transform::tileable_nest(point.workload, named);  // It may say why not.
    (named < 0 ? point.settings.all_loops : point.settings.loops[named]).tile = name;
    return;
  }
  const std::int64_t size = tile_size(value);
  std::vector<TileableNest> nests;
  if (size > 0)
    nests = named < 0 ? transform::find_tileable_nests(point.workload)
                      : std::vector{transform::tileable_nest(point.workload, named)};
  if (size > 0 && nests.empty()) {
    program.notes.emplace_back("no nest can be tiled; name one with loops.LABEL.tile to learn why");
  }
  for (const TileableNest& nest : nests) {
    if (is_settled(point, nest)) {
      if (named < 0) continue;
      throw Error(value.where, fmt::format("the nest at {} has a tile already", label),
                  "set one tile for a nest, on its outermost loop");
    }
    keep_original(point);
    transform::tile_nest(program, nest, ir::make_integer(size, ir::long_type()));
    program.notes.push_back(fmt::format("tiled the nest of {} loops at {}{}", nest.loops.size(),
                                        nest.label,
                                        nest.shared ? ", whose OpenMP loop stays whole" : ""));
    for (const int loop : nest.loops) point.settings.loops[loop].tile = "none";
  }
  // A nest that has its tile, or is to have none, is left alone by `tile` and by the policies.
  if (named >= 0) point.settings.loops[named].tile = "none";
}

}  // namespace loopcast
