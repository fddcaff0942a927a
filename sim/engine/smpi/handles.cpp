#include "sim/engine/smpi/handles.hpp"

#include <fmt/format.h>
#include <smpi/smpi.h>

#include "sim/engine/smpi/caller.hpp"

// SMPI's header misspells these.
// NOLINTNEXTLINE(readability-identifier-naming)
extern SMPI_Datatype smpi_MPI_CXX_FLOAT_COMPLEX, smpi_MPI_CXX_DOUBLE_COMPLEX,
    smpi_MPI_CXX_LONG_DOUBLE_COMPLEX;

namespace loopcast::engine::smpi {
namespace {

using enum probes::HandleKind;

void* null_of(probes::HandleKind kind) { return kind == Datatype ? MPI_DATATYPE_NULL : nullptr; }

}  // namespace

Handles::Handles()
#define X(kind, name) {kind, []() -> void* { return name; }},
    : entries_{{}, LOOPCAST_MPI_HANDLES(X)} {
#undef X
  for (int number = 1; number < std::ssize(entries_); ++number) {
    const Entry& entry = entries_[number];
    if (entry.kind != Comm && entry.kind != Info) numbers_.try_emplace(entry.find(), number);
  }
}

void* Handles::object(probes::HandleKind kind, int number) const {
  if (number == 0) return null_of(kind);
  if (number < 0 || number >= std::ssize(entries_) || entries_[number].kind != kind) {
    throw Refusal{fmt::format("is given something that is no MPI_{}",
                              probes::handle_kinds.at(static_cast<std::size_t>(kind))),
                  "check the order of its arguments, and that each handle has been set"};
  }
  const Entry& entry = entries_[number];
  return entry.find != nullptr ? entry.find() : entry.object;
}

void Handles::replace(void* old, void* object) {
  const int kept = numbers_.at(old), spare = number(entries_[kept].kind, object);
  std::swap(entries_[kept].object, entries_[spare].object);
  numbers_[old] = spare;
  numbers_[object] = kept;
}

int Handles::number(probes::HandleKind kind, void* object) {
  if (object == nullptr || object == null_of(kind)) return 0;
  for (int number = 1; kind == Comm && entries_[number].kind == Comm; ++number) {
    if (entries_[number].find() == object) return number;
  }
  const auto [known, added] = numbers_.try_emplace(object, static_cast<int>(entries_.size()));
  if (added) entries_.push_back({.object = object});
  entries_[known->second].kind = kind;
  return known->second;
}

}  // namespace loopcast::engine::smpi
