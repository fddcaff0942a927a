#include "workloads/spmd/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast::spmd {
namespace {

using distribution::Axis;
using distribution::ceil_divide;
using distribution::Index;

constexpr Index most_listed = Index{1} << 26;
constexpr Index largest_block = Index{1} << 40;

/// One dimension of an HPF layout.
struct Format {
  bool dealt = false, cyclic = false;
  Index block = 0;  ///< 0 where none is given.
};

Index product(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), Index{1}, std::multiplies());
}

/// The items of a list, or the parts of a text between commas, or the sides in 4x2.
std::vector<std::string> parts_of(const Document& value) {
  std::vector<std::string> parts;
  if (value.kind == Document::Kind::List) {
    for (const Document& item : value.items) parts.emplace_back(trim(item.as_text()));
    return parts;
  }
  std::string text(trim(value.as_text()));
  if (text.size() > 1 && std::string_view("([").find(text.front()) != std::string_view::npos) {
    text = text.substr(1, text.size() - 2);
  }
  if (text.find_first_not_of("0123456789x* ") == std::string::npos)
    std::ranges::replace(text, 'x', ',');
  for (const std::string_view part : split(text, ',')) parts.emplace_back(trim(part));
  return parts;
}

Index positive(const std::string& text, const Location& where, std::string_view what,
               const Params& params) {
  const Index number = params.integer(Document::scalar(text, where));
  if (number > 0 && number <= largest_block) return number;
  throw Error(where, fmt::format("{} cannot be {}", what, number),
              "give a whole number above zero");
}

void require_dimensions(const Document& entry, const Document& value, std::size_t given,
                        std::size_t wanted) {
  if (given == wanted) return;
  throw Error(value.where,
              fmt::format("'{}' has {} {}, but its {} names {}", entry.key, wanted,
                          wanted == 1 ? "dimension" : "dimensions", value.key, given),
              "give one for each dimension, in C order; in a sweep, put each layout in quotes");
}

Format read_format(const std::string& text, const Location& where, const Params& params) {
  if (text == "*") return {};
  const std::size_t open = text.find('(');
  const std::string word = lower_case(trim(text.substr(0, open)));
  if ((word != "block" && word != "cyclic") || (open != std::string::npos && text.back() != ')')) {
    throw unknown_name(where, "layout", text, {"BLOCK", "CYCLIC", "CYCLIC(k)", "*"});
  }
  Format format{true, word == "cyclic"};
  if (open == std::string::npos) return format;
  const std::string size(trim(text.substr(open + 1, text.size() - open - 2)));
  format.block = positive(size, where, "the block size", params);
  return format;
}

Extents read_grid(const Document* given, int sides, int ranks, const Params& params) {
  if (given == nullptr) return distribution::choose_grid(ranks, sides);
  Extents grid;
  double known = 1;
  for (const std::string& side : parts_of(*given)) {
    grid.push_back(side == "*" ? 0 : positive(side, given->where, "a side of the grid", params));
    known *= static_cast<double>(std::max<Index>(grid.back(), 1));
  }
  if (std::ssize(grid) != sides) {
    throw Error(
        given->where,
        fmt::format("the grid has {} sides, but the layout deals out {}", grid.size(), sides),
        "give one side for each dimension that is not *");
  }
  const auto open = static_cast<int>(std::ranges::count(grid, 0));
  if (known > ranks || ranks % static_cast<Index>(known) != 0 || (open == 0 && known != ranks)) {
    throw Error(given->where, fmt::format("the grid does not fit {} ranks", ranks),
                "make its sides multiply to `ranks`; a side written as * takes what is left");
  }
  for (const Index side : distribution::choose_grid(ranks / static_cast<Index>(known), open)) {
    *std::ranges::find(grid, 0) = side;
  }
  return grid;
}

ChosenLayout read_formats(const Document& entry, const Extents& extents, int ranks,
                          const Params& params) {
  const Document& value = entry.require("layout");
  const std::vector<std::string> parts = parts_of(value);
  if (parts.size() == 1 && lower_case(parts[0]) == "replicated") return {.text = "replicated"};
  std::vector<Format> formats;
  formats.reserve(parts.size());
  for (const std::string& part : parts) formats.push_back(read_format(part, value.where, params));
  require_dimensions(entry, value, parts.size(), extents.size());
  const auto sides = static_cast<int>(std::ranges::count(formats, true, &Format::dealt));
  if (sides == 0) return {.text = "replicated"};
  const Extents grid = read_grid(entry.find("grid"), sides, ranks, params);
  ChosenLayout chosen{.text = join(parts, ", "), .grid = fmt::format("{}", fmt::join(grid, "x"))};
  Index stride = ranks;
  auto side = grid.begin();
  for (std::size_t at = 0; at < formats.size(); ++at) {
    const Format& format = formats[at];
    const Index owners = format.dealt ? *side++ : 1;
    const Index least = ceil_divide(extents[at], owners);
    const Index block = format.block > 0 ? format.block : format.cyclic ? 1 : least;
    if (!format.cyclic && block < least) {
      throw Error(value.where,
                  fmt::format("{} blocks of {} do not cover the {} indices of '{}'", owners, block,
                              extents[at], entry.key),
                  fmt::format("write BLOCK, or CYCLIC({}) to deal further rounds", block));
    }
    chosen.layout.axes.push_back(
        Axis::dealt(extents[at], std::min(block, extents[at]), owners, stride /= owners));
  }
  return chosen;
}

void require_listable(const Document& entry, Index count) {
  if (count <= most_listed) return;
  throw Error(entry.where,
              fmt::format("'{}' needs a table of {} owners; the limit is 2^26", entry.key, count),
              "use BLOCK or CYCLIC, or cut only one dimension");
}

/// `cut` is dealt out and the other dimensions are whole.
distribution::Layout along(const Extents& extents, std::size_t cut, const Axis& axis) {
  distribution::Layout layout;
  for (const Index extent : extents) layout.axes.push_back(Axis::dealt(extent, extent, 1, 1));
  layout.axes[cut] = axis;
  return layout;
}

std::vector<int> read_order(const Document& entry, std::size_t dimensions) {
  std::vector<int> natural(dimensions);
  std::iota(natural.begin(), natural.end(), 0);
  const Document* given = entry.find("order");
  if (given == nullptr) return natural;
  std::vector<int> order;
  for (const std::string& part : parts_of(*given)) {
    order.push_back(static_cast<int>(std::clamp<Index>(parse_integer(part).value_or(-1), -1, 99)));
  }
  if (std::ranges::is_permutation(order, natural)) return order;
  throw Error(given->where, "the order does not name each dimension once",
              fmt::format("list the numbers 0 to {}, the slowest first", dimensions - 1));
}

ChosenLayout read_blocks(const Document& entry, const Extents& extents, int ranks,
                         const Params& params) {
  const Document& value = entry.require("blocks");
  const std::vector<std::string> parts = parts_of(value);
  require_dimensions(entry, value, parts.size(), extents.size());
  const Document* deal = entry.find("deal");
  const std::string how = deal != nullptr ? lower_case(deal->as_text()) : "contiguous";
  if (how != "contiguous" && how != "cyclic") {
    throw unknown_name(deal->where, "way to deal", deal->text, {"contiguous", "cyclic"});
  }
  const std::vector<int> order = read_order(entry, extents.size());
  Extents block;
  std::vector<std::size_t> cuts;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const Index size =
        parts[at] == "*" ? extents[at] : positive(parts[at], value.where, "a side", params);
    block.push_back(std::min(size, extents[at]));
    if (size < extents[at]) cuts.push_back(at);
  }
  ChosenLayout chosen{.text = fmt::format("blocks of {}, {}", fmt::join(block, "x"), how),
                      .grid = std::to_string(ranks)};
  if (cuts.size() > 1) {
    require_listable(entry, product(extents));
    chosen.layout.axes = {Axis::listed(
        distribution::deal_blocks(extents, block, order, how == "cyclic", ranks), ranks)};
    return chosen;
  }
  const std::size_t cut = cuts.empty() ? 0 : cuts[0];
  const Index share = how == "cyclic" ? 1 : ceil_divide(extents[cut], block[cut] * ranks);
  chosen.layout = along(extents, cut, Axis::dealt(extents[cut], block[cut] * share, ranks, 1));
  return chosen;
}

ChosenLayout read_owners(const Document& entry, const Extents& extents, int ranks) {
  const Document& value = entry.require("owners");
  const std::string path = value.as_path();
  std::string text = read_text_file(path, value.where);
  std::ranges::replace_if(
      text, [](char letter) { return letter == ',' || letter == ';' || letter == '\t'; }, ' ');
  Extents owners;
  int line = 0;
  for (const std::string_view row : split(text, '\n')) {
    ++line;
    for (const std::string_view word : split(trim(row.substr(0, row.find('#'))), ' ')) {
      if (word.empty()) continue;
      owners.push_back(parse_integer(word).value_or(-1));
      if (owners.back() >= 0 && owners.back() < ranks) continue;
      throw Error({path, line},
                  fmt::format("{} is not one of the {} ranks", in_quotes(word), ranks),
                  fmt::format("list numbers from 0 to {}, or change `ranks`", ranks - 1));
    }
    require_listable(entry, std::ssize(owners));
  }
  const bool by_row = std::ssize(owners) == extents[0];
  if (!by_row && std::ssize(owners) != product(extents)) {
    throw Error(value.where,
                fmt::format("{} lists {} owners, but '{}' has {} elements", in_quotes(path),
                            owners.size(), entry.key, product(extents)),
                "list one for each element in C order, or one for each row");
  }
  const Axis axis = Axis::listed(std::move(owners), ranks);
  return {by_row ? along(extents, 0, axis) : distribution::Layout{{axis}}, "owners from a file",
          std::to_string(ranks)};
}

}  // namespace

Extents read_shape(const Document& entry, const Extents& declared, const Extents& strides,
                   bool may_grow, const Params& params) {
  const Document* given = entry.find("shape");
  const Document* cuts = entry.find(entry.find("blocks") != nullptr ? "blocks" : "layout");
  const std::size_t dimensions = cuts != nullptr ? parts_of(*cuts).size() : 1;
  if (given == nullptr && (declared.size() > 1 || dimensions == 1)) return declared;
  const Index elements = product(declared);
  Extents shape;
  if (given != nullptr) {
    for (const std::string& side : parts_of(*given)) {
      shape.push_back(positive(side, given->where, "a side", params));
    }
  } else if (strides.size() + 1 == dimensions) {
    shape.push_back(ceil_divide(elements, strides[0]));
    for (std::size_t at = 0; at < strides.size(); ++at) {
      const Index next = at + 1 < strides.size() ? strides[at + 1] : 1;
      shape.push_back(strides[at] % next == 0 ? strides[at] / next : 0);
    }
  }
  const double held = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
  const auto needed = static_cast<double>(elements);
  const bool fits = held == needed || (may_grow && held > needed && held < 4 * needed);
  if (fits && !shape.empty()) return shape;
  if (given != nullptr) {
    throw Error(
        given->where,
        fmt::format("the shape has {} elements, but '{}' has {}", held, entry.key, elements),
        "make its sides multiply to the array's size");
  }
  throw Error(
      cuts->where,
      fmt::format("'{}' has 1 dimension, but its {} names {}", entry.key, cuts->key, dimensions),
      fmt::format("give one; or, if it holds rows, their sides with distribute.{}.shape",
                  entry.key));
}

ChosenLayout read_layout(const Document& entry, const Extents& extents, int ranks,
                         const Params& params) {
  if (entry.find("blocks") != nullptr) return read_blocks(entry, extents, ranks, params);
  if (entry.find("owners") != nullptr) return read_owners(entry, extents, ranks);
  return read_formats(entry, extents, ranks, params);
}

ChosenLayout align_layout(const Document& entry, const Extents& extents, ChosenLayout other) {
  const Extents other_extents = std::exchange(other.extents, extents);
  auto& axes = other.layout.axes;
  if (axes.empty() || extents == other_extents) return other;
  const Document& target = entry.require("align");
  const auto misfit = [&](const std::string& cause) {
    return Error(target.where,
                 fmt::format("'{}' cannot follow '{}': {}", entry.key, target.text, cause),
                 "give it a layout of its own");
  };
  if (axes.size() != other_extents.size()) throw misfit("their extents differ");
  // Leading dimensions match; if that leaves out a dealt one, the last whole ones are dropped.
  for (std::size_t at = axes.size(); axes.size() > extents.size() && at-- > 0;) {
    if (axes[at].kind == Axis::Kind::Whole) axes.erase(axes.begin() + static_cast<Index>(at));
  }
  if (axes.size() > extents.size()) throw misfit("it has too few dimensions");
  axes.resize(extents.size());
  for (std::size_t at = 0; at < axes.size(); ++at) {
    Axis& axis = axes[at];
    if (axis.table && axis.extent != extents[at]) throw misfit("their extents differ");
    if (!axis.table) axis = Axis::dealt(extents[at], axis.block, axis.owners, axis.rank_stride);
  }
  other.text = "as " + target.text;
  return other;
}

}  // namespace loopcast::spmd
