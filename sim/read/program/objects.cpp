#include "sim/read/program/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "models/cache/request.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {
namespace {

using skeleton::Step;
using skeleton::Storage;

constexpr std::uint64_t most_objects = (1 << 19) - 1;
constexpr std::uint64_t largest_object = std::uint64_t{1} << 42;
constexpr std::uint64_t largest_tracked = std::uint64_t{8} << 30;

std::uint64_t hash(std::uint64_t number) { return (number + 1) * 0x9e3779b97f4a7c15; }

}  // namespace

Objects::Objects(const skeleton::Skeleton& skeleton, const ir::Program& program,
                 const Placement& placement, int line_bytes)
    : skeleton_(skeleton),
      program_(program),
      placer_(placement, line_bytes),
      extents_(1),
      contents_(1) {}

/// As malloc would, a call gets back a block of the same size that it gave before.
std::int64_t Objects::reuse(const Step& step, std::uint64_t bytes) {
  const auto block = freed_.lower_bound({step.detail, bytes, 0});
  if (block == freed_.end() || std::get<0>(*block) != step.detail || std::get<1>(*block) != bytes)
    return 0;
  const std::uint64_t number = std::get<2>(*block);
  freed_.erase(block);
  freed_hash_ -= hash(number);
  last_is_fresh_ = contents_[number].returned;
  last_is_fresh_ ? --returned_ : freed_bytes_ -= bytes;
  extents_[number].bytes = bytes;
  if (contents_[number].values) ++changes_;
  contents_[number] = {.storage = step.detail, .bytes = bytes};
  return static_cast<std::int64_t>(number << offset_bits);
}

std::int64_t Objects::create(const Step& step, std::int64_t bytes) {
  const Storage& storage = skeleton_.storage[step.detail];
  const Location where = program_.locate(step.position);
  const bool grows = bytes == -1 && storage.origin == Storage::Origin::Argument;
  const auto size = grows ? 0 : static_cast<std::uint64_t>(bytes);
  if (size > largest_object) {
    throw Error(where, fmt::format("'{}' would take {} bytes", storage.name, bytes),
                bytes < 0 ? "check its size for a negative factor or an overflow"
                          : "keep each array below the limit of 4 TiB");
  }
  if (const std::int64_t old = reuse(step, size); old != 0) return old;
  if (count_ > most_objects) {
    throw Error(where, fmt::format("the program holds more than {} allocated blocks", most_objects),
                "free blocks that are done with, or allocate one block for many rows");
  }
  last_is_fresh_ = true;
  const bool takes_room = !storage.in_registers && !grows;
  extents_.push_back({takes_room ? placer_.place(storage.name, size) : 0, size});
  contents_.push_back({.storage = step.detail, .bytes = size, .grows = grows});
  if (storage.given && storage.variable >= 0 && !grows) {
    const ir::Variable& variable = program_.variables[storage.variable];
    const auto each = static_cast<std::uint64_t>(ir::innermost_element(variable.type)->bytes);
    if (variable.values && std::has_single_bit(each) && each <= sizeof(std::int64_t) &&
        variable.values->size() * each >= size) {
      contents_.back().given = *variable.values;
      contents_.back().given_shift = std::countr_zero(each);
    }
  }
  if (placer_.end() >= cost::address_space) {
    throw Error(where, fmt::format("with '{}', the arrays pass the limit of 16 TiB", storage.name),
                "make them, or their padding and offsets, smaller");
  }
  ++changes_;
  return static_cast<std::int64_t>(count_++ << offset_bits);
}

void Objects::release(const Step& step, std::int64_t pointer) {
  const std::uint64_t number = number_of(pointer);
  if (pointer == 0) return;
  if (number == 0 || number >= count_ || offset_of(pointer) != 0)
    throw Error(program_.locate(step.position), "what is freed is not the start of a block",
                "free the pointer that malloc gave");
  const Content& block = contents_[number];
  const Storage& storage = skeleton_.storage[block.storage];
  if (storage.origin != Storage::Origin::Heap) return;  // The driver stands in for its allocation.
  if (!freed_.insert({block.storage, block.bytes, number}).second)
    throw Error(program_.locate(step.position), fmt::format("'{}' is freed twice", storage.name),
                "free it once");
  freed_hash_ += hash(number);
  extents_[number].bytes = 0;
  if (block.bytes > mapped_from_) {
    contents_[number].returned = true;
    ++returned_;
    if (block.bytes <= cost::highest_mapped_from) {
      mapped_from_ = block.bytes;
      ++changes_;
    }
    return;
  }
  // The free blocks are taken to lie at the end of the heap.
  freed_bytes_ += block.bytes;
  if (freed_bytes_ < 2 * mapped_from_) return;
  freed_bytes_ = 0;
  for (const auto& [kind, bytes, other] : freed_) contents_[other].returned = true;
  returned_ = freed_.size();
}

void Objects::miss(std::int64_t pointer, const Step& step) {
  const std::uint64_t number = number_of(pointer);
  const auto offset = static_cast<std::int64_t>(offset_of(pointer));
  const Location where = program_.locate(step.position);
  const char* const verb = step.op == skeleton::Op::Store ? "written" : "read";
  if (number == 0 || number >= count_) {
    throw Error(where, fmt::format("memory is {} through a pointer that leads to no array", verb),
                "allocate it first, in a function named by --setup if the entry does not");
  }
  Content& object = contents_[number];
  const Storage& storage = skeleton_.storage[object.storage];
  if (object.grows && offset >= 0) {
    object.bytes = extents_[number].bytes = offset + step.type.bytes;
    return;
  }
  if (extents_[number].bytes != object.bytes)
    throw Error(where, fmt::format("'{}' is {} after it was freed", storage.name, verb),
                "free it later");
  const std::int64_t size = step.type.bytes;
  const std::int64_t element = offset >= 0 ? offset / size : (offset - size + 1) / size;
  throw Error(where,
              object.grows ? fmt::format("'{}' is {} at element {}, before its start", storage.name,
                                         verb, element)
                           : fmt::format("'{}' is {} out of bounds: at element {} of {}",
                                         storage.name, verb, element, object.bytes / size),
              "check the subscript and the loop bounds, or make the array larger");
}

void Objects::miss_along(std::int64_t first, std::int64_t stride, std::int64_t last,
                         const Step& step) {
  if (stride == 0 || (stride > 0 && contents_[number_of(first)].grows))
    return miss(same_object(first, last) ? last : 0, step);
  const Window inside = window(first, step.type.bytes);
  const auto before = static_cast<std::int64_t>(offset_of(first));
  const std::int64_t room =
      stride > 0 ? static_cast<std::int64_t>(inside.count) - 1 - before : before;
  const std::int64_t outside = first + (room / std::abs(stride) + 1) * stride;
  miss(same_object(first, outside) ? outside : 0, step);
}

void Objects::reserve(const Step& step, Content& content) {
  const Storage& storage = skeleton_.storage[content.storage];
  const std::uint64_t capacity = content.grows ? 2 * content.bytes : content.bytes;
  Bytes values(content.bytes > largest_tracked
                   ? nullptr
                   : static_cast<unsigned char*>(std::calloc(capacity + 8, 1)),
               std::free);
  if (!values) {
    throw Error(program_.locate(step.position),
                fmt::format("'{}' steers the program, and its {} bytes are too many to keep",
                            storage.name, content.bytes),
                "keep an index array below the limit of 8 GiB");
  }
  if (content.values) std::memcpy(values.get(), content.values.get(), content.capacity);
  const auto given = storage.variable < 0 ? nullptr : program_.variables[storage.variable].values;
  if (given && storage.given) {
    const std::uint64_t size =
        ir::innermost_element(program_.variables[storage.variable].type)->bytes;
    // Little-endian. The next value overwrites what each has too much, as do the zeros at the end.
    const std::uint64_t end = std::min(given->size(), capacity / size);
    for (std::uint64_t index = content.capacity / size; index < end; ++index)
      std::memcpy(values.get() + index * size, &(*given)[index], sizeof(std::int64_t));
    if (end > content.capacity / size) std::memset(values.get() + end * size, 0, 8);
  }
  content.values = std::move(values);
  content.capacity = capacity;
  content.given = {};
  if (!storage.zeroed) content.written.resize(capacity);
}

Objects::Content& Objects::content(const Step& step, std::int64_t pointer) {
  address(pointer, step.type.bytes, &step);
  Content& found = contents_[number_of(pointer)];
  if (found.capacity < found.bytes) [[unlikely]]
    reserve(step, found);
  return found;
}

inline Objects::Stored Objects::stored(const Step& step, std::int64_t pointer,
                                       std::int64_t stride) {
  Content& from = contents_[number_of(pointer)];
  const std::uint64_t offset = offset_of(pointer);
  const int shift = from.given_shift;
  if (!from.given.empty() && step.type.bytes == 1 << shift &&
      ((offset | stride) & (step.type.bytes - 1)) == 0) {
    return {reinterpret_cast<const unsigned char*>(&from.given[offset >> shift]),
            (stride >> shift) * std::int64_t{sizeof(std::int64_t)}};
  }
  if (from.capacity < from.bytes) [[unlikely]]
    reserve(step, from);
  return {from.values.get() + offset, stride};
}

std::int64_t Objects::load(const Step& step, std::int64_t pointer) {
  address(pointer, step.type.bytes, &step);
  const unsigned char* const bytes = stored(step, pointer, 0).first;
  const Content& from = contents_[number_of(pointer)];
  const std::uint64_t offset = offset_of(pointer);
  if (!from.written.empty() && !from.written[offset]) [[unlikely]] {
    throw Error(program_.locate(step.position),
                fmt::format("element {} of '{}' steers the program, but nothing has written it",
                            offset / step.type.bytes, skeleton_.storage[from.storage].name),
                "fill it first, in a function named by --setup, or give its values under `arrays:` "
                "in a workload file");
  }
  std::int64_t value = 0;
  std::memcpy(&value, bytes, sizeof value);  // Little-endian.
  if (!step.type.is_floating()) return skeleton::wrap(value, step.type);
  if (step.type.bytes != 4) return value;
  return std::bit_cast<std::int64_t>(
      double{std::bit_cast<float>(static_cast<std::int32_t>(value))});
}

Objects::Stored Objects::values_along(const Step& step, std::int64_t pointer, std::int64_t stride,
                                      std::int64_t count) {
  const Window inside = window(pointer, step.type.bytes);
  if (!inside.holds(pointer) || !inside.holds(pointer + stride * (count - 1))) return {};
  const Stored values = stored(step, pointer, stride);
  const std::vector<bool>& written = contents_[number_of(pointer)].written;
  for (std::int64_t at = 0; !written.empty() && at < count; ++at) {
    if (!written[offset_of(pointer) + stride * at]) return {};
  }
  return values;
}

std::optional<std::int64_t> Objects::peek(const Step& step, std::int64_t pointer) {
  const std::uint64_t number = number_of(pointer);
  if (number == 0 || number >= count_ || offset_of(pointer) >= extents_[number].bytes ||
      !skeleton_.storage[contents_[number].storage].tracked) {
    return std::nullopt;
  }
  std::int64_t value = 0;
  std::memcpy(&value, content(step, pointer).values.get() + offset_of(pointer), sizeof value);
  return value;
}

void Objects::store(const Step& step, std::int64_t pointer, std::int64_t value) {
  Content& to = content(step, pointer);
  const std::uint64_t offset = offset_of(pointer);
  if (step.type.is_floating() && step.type.bytes == 4)
    value = std::bit_cast<std::int32_t>(static_cast<float>(std::bit_cast<double>(value)));
  const std::uint64_t size = std::min<std::uint64_t>(step.type.bytes, sizeof value);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * size);
  std::uint64_t word = 0;
  std::memcpy(&word, to.values.get() + offset, sizeof word);
  const std::uint64_t difference = (word ^ static_cast<std::uint64_t>(value)) & mask;
  word ^= difference;
  std::memcpy(to.values.get() + offset, &word, sizeof word);
  if (difference != 0) ++changes_;
  if (!to.written.empty())
    std::fill_n(to.written.begin() + static_cast<std::ptrdiff_t>(offset), size, true);
}

std::map<int, std::uint64_t> Objects::bytes_by_storage() const {
  std::map<int, std::uint64_t> bytes;
  for (std::size_t number = 1; number < count_; ++number)
    bytes[contents_[number].storage] += contents_[number].bytes;
  return bytes;
}

}  // namespace loopcast::reading
