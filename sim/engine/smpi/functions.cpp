#include "sim/engine/smpi/functions.hpp"

#include <smpi/smpi.h>

#include <tuple>
#include <type_traits>

namespace loopcast::engine::smpi {
namespace {

/// In the order of `probes::HandleKind`.
using HandleTypes = std::tuple<MPI_Comm, MPI_Datatype, MPI_Errhandler, MPI_File, MPI_Group,
                               MPI_Info, MPI_Message, MPI_Op, MPI_Request, MPI_Win>;

/// -1 if the type is no handle.
template <class T, int index = std::tuple_size_v<HandleTypes> - 1>
constexpr int handle_index() {
  if constexpr (index < 0) {
    return -1;
  } else {
    // SMPI has no messages, and its type for them is no handle's alone.
    constexpr bool is_message = index == static_cast<int>(probes::HandleKind::Message);
    return !is_message && std::is_same_v<T, std::tuple_element_t<index, HandleTypes>>
               ? index
               : handle_index<T, index - 1>();
  }
}

template <class T>
constexpr Parameter parameter_of() {
  using enum Parameter::Kind;
  using Target = std::remove_pointer_t<T>;
  constexpr int own_index = handle_index<T>(),
                target_index = handle_index<std::remove_const_t<Target>>();
  if (own_index >= 0) return {Handle, static_cast<probes::HandleKind>(own_index)};
  if (target_index >= 0)
    return {std::is_const_v<Target> ? ConstHandleArray : HandleArray,
            static_cast<probes::HandleKind>(target_index)};
  if (std::is_same_v<T, int>) return {Integer};
  if (std::is_integral_v<T>) return {Wide};
  if (std::is_same_v<std::remove_const_t<Target>, char>)
    return {std::is_const_v<Target> ? Text : Room};
  return {std::is_function_v<Target> ? Callback : Pointer};
}

template <class... Types>
Function describe(std::string_view name, int (*function)(Types...)) {
  return {name, reinterpret_cast<void*>(function), {parameter_of<Types>()...}};
}

}  // namespace

/// On x86-64, a function may be given more words than it takes.
int Function::call(const Words& words) const {
  const auto with = [&](auto... word) {
    return reinterpret_cast<int (*)(decltype(word)...)>(address)(word...);
  };
  return std::apply(with, words);
}

std::span<const Function> functions() {
  static const std::vector<Function> all{
#define X(name, parameters) describe(#name, &(name)),
#include <mpi_functions.inc>
#undef X
  };
  return all;
}

}  // namespace loopcast::engine::smpi
