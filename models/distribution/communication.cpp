// A communication as words, for a native run. `fields` lists each struct once, for both directions.
#include "models/distribution/communication.hpp"

#include <type_traits>

namespace loopcast::distribution {
namespace {

void fields(Term& x, auto& all) { all(x.constant, x.argument); }
void fields(Triplet& x, auto& all) { all(x.first, x.last, x.step); }
void fields(Subscript& x, auto& all) { all(x.variable, x.scale, x.offset, x.modulus); }
void fields(Tie& x, auto& all) { all(x.array, x.dimension, x.subscript); }
void fields(Section& x, auto& all) {
  all(x.array, x.ranges, x.ties, x.subscripts, x.statement, x.exact, x.local);
}
void fields(Exchange& x, auto& all) {
  all(x.nest, x.sections, x.inspected, x.arguments, x.form, x.compiled);
}
void fields(Probe& x, auto& all) { all(x.array, x.starts_statement); }
void fields(Reduction& x, auto& all) { all(x.operation, x.number, x.element_bytes, x.count); }
void fields(Window& x, auto& all) { all(x.below, x.above, x.full); }
void fields(Axis& x, auto& all) {
  std::vector<Index> owner = x.table ? x.table->owner : std::vector<Index>{};
  all(x.kind, x.extent, x.block, x.owners, x.rank_stride, owner);
  if (!x.table && !owner.empty()) x = Axis::listed(owner, x.owners);
}
void fields(ArrayShape& x, auto& all) {
  all(x.layout.axes, x.windows, x.element_bytes, x.scratch, x.in_place, x.from_host, x.to_host);
}
void fields(Communication& x, auto& all) {
  all(x.ranks, x.nests, x.arrays, x.exchanges, x.probes, x.reductions);
  for (int& algorithm : x.algorithms) all(algorithm);
}

/// Reads from `in` if that is set, and otherwise writes to `out`.
struct Archive {
  const Index* in = nullptr;
  std::vector<Index> out;

  void operator()(auto&... values) { (pass(values), ...); }

  template <class T>
  void pass(std::vector<T>& values) {
    std::size_t count = values.size();
    pass(count);
    values.resize(count);
    for (T& value : values) pass(value);
  }
  template <class T>
  void pass(T& value) {
    if constexpr (std::is_class_v<T>) {
      fields(value, *this);
    } else if (in != nullptr) {
      value = static_cast<T>(*in++);
    } else {
      out.push_back(static_cast<Index>(value));
    }
  }
};

}  // namespace

std::vector<Index> encode(const Communication& communication) {
  Communication copy = communication;
  Archive archive;
  archive(copy);
  return archive.out;
}

Communication decode_plan(const Index* words) {
  Communication communication;
  Archive{words}(communication);
  return communication;
}

}  // namespace loopcast::distribution
