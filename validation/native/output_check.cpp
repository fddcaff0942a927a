// Blocks are matched by name, since a transformation may add variables or move them.
#include "validation/native/output_check.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include "validation/host/compiler.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast::native {
namespace {

/// Fused and vector code may round a few operations differently from scalar code.
constexpr double rounding_steps = 64;
/// Rounding upward moves every result by about the most that reordering can; this is the margin.
constexpr double sensitivity_factor = 8;

struct Block {
  const DataObject* object = nullptr;
  std::string_view bytes;
};

class OutputFile {
 public:
  explicit OutputFile(const Output& output) : size_(std::filesystem::file_size(output.path)) {
    if (size_ == 0) return;
    const int file = open(output.path.c_str(), O_RDONLY | O_CLOEXEC);
    memory_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (memory_ == MAP_FAILED) throw NativeFailure("cannot read " + output.path);
    std::string_view rest(static_cast<const char*>(memory_), size_);
    std::int64_t header[2];
    constexpr std::size_t header_bytes = sizeof header;
    while (rest.size() >= header_bytes) {
      std::memcpy(header, rest.data(), header_bytes);
      const DataObject& object = output.executable.code().objects.at(header[0]);
      blocks[object.name + " " + object.function].push_back(
          {&object, rest.substr(header_bytes, header[1])});
      rest = rest.substr(header_bytes + header[1]);
    }
  }
  ~OutputFile() {
    if (size_ > 0) munmap(memory_, size_);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Null if this run has no such block.
  const Block* find(const std::string& key, std::size_t index) const {
    const auto found = blocks.find(key);
    return found == blocks.end() || index >= found->second.size() ? nullptr : &found->second[index];
  }

  std::map<std::string, std::vector<Block>> blocks;

 private:
  std::size_t size_;
  void* memory_ = nullptr;
};

template <typename Number>
long double load(const char* address) {
  Number value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

long double value_at(const Leaf& leaf, const char* address) {
  if (leaf.floating) {
    return leaf.bytes == 4   ? load<float>(address)
           : leaf.bytes == 8 ? load<double>(address)
                             : load<long double>(address);
  }
  std::int64_t bits = 0;
  std::memcpy(&bits, address, std::min<std::int64_t>(leaf.bytes, sizeof bits));
  if (!leaf.is_signed) return static_cast<std::uint64_t>(bits);
  return ir::wrap_to(*ir::integer_type(leaf.bytes), bits);
}

/// Calls `visit(element, a, b)` for each number of the leaf that differs, until that gives true.
template <typename Visit>
void each_difference(const Leaf& leaf, std::int64_t element_bytes, std::string_view a,
                     std::string_view b, const Visit& visit) {
  const auto count = static_cast<std::int64_t>(std::min(a.size(), b.size())) / element_bytes;
  for (std::int64_t element = 0; element < count; ++element) {
    for (std::int64_t part = 0; part < leaf.count; ++part) {
      const std::int64_t at = element * element_bytes + leaf.offset + part * leaf.bytes;
      if (std::memcmp(&a[at], &b[at], leaf.bytes) == 0) continue;
      const long double x = value_at(leaf, &a[at]);
      const long double y = value_at(leaf, &b[at]);
      if (x != y && !(std::isnan(x) && std::isnan(y)) && visit(element, x, y)) return;
    }
  }
}

std::optional<std::string> compare(const ir::Program& program, const Block& serial,
                                   const Block& variant, const Block* rounded_up) {
  if (serial.bytes == variant.bytes) return std::nullopt;
  const DataObject& object = *serial.object;
  const ir::TypePtr element = ir::innermost_element(object.type);
  if (element->bytes <= 0) return std::nullopt;
  std::optional<std::string> difference;
  for (const Leaf& leaf : leaves_of(program, *element)) {
    long double moved = 0;
    if (rounded_up != nullptr) {
      each_difference(leaf, element->bytes, serial.bytes, rounded_up->bytes,
                      [&](std::int64_t, long double x, long double y) {
                        moved = std::isfinite(x - y) ? std::max(moved, std::abs(x - y)) : INFINITY;
                        return false;
                      });
    }
    const double epsilon = !leaf.floating    ? 0
                           : leaf.bytes == 4 ? std::numeric_limits<float>::epsilon()
                                             : std::numeric_limits<double>::epsilon();
    const auto check = [&](std::int64_t index, long double x, long double y) {
      const long double allowed =
          rounding_steps * epsilon * std::abs(x) + sensitivity_factor * moved;
      if (std::isinf(moved) || (std::isfinite(x - y) && std::abs(x - y) <= allowed)) return false;
      const int digits = leaf.floating && leaf.bytes == 4 ? 9 : leaf.floating ? 16 : 20;
      difference = fmt::format("{0}{1} is {3:.{2}g}, but {4:.{2}g} in the serial run",
                               element_name(object, index), leaf.member, digits, y, x);
      return true;
    };
    each_difference(leaf, element->bytes, serial.bytes, variant.bytes, check);
    if (difference) break;
  }
  return difference;
}

}  // namespace

std::optional<std::string> find_difference(const Output& serial, const Output& variant,
                                           const Output* rounded_up) {
  const OutputFile expected(serial);
  const OutputFile actual(variant);
  std::optional<OutputFile> moved;
  if (rounded_up != nullptr) moved.emplace(*rounded_up);
  for (const auto& [key, blocks] : expected.blocks) {
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const Block* other = actual.find(key, index);
      // A local array that the variant has made private is on its threads' stacks.
      if (other == nullptr || other->object->scratch || blocks[index].object->scratch) continue;
      auto difference = compare(serial.executable.point().workload.program, blocks[index], *other,
                                moved ? moved->find(key, index) : nullptr);
      if (!difference) continue;
      return blocks.size() == 1 ? *difference : fmt::format("{} (in block {})", *difference, index);
    }
  }
  return std::nullopt;
}

}  // namespace loopcast::native
