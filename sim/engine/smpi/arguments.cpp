#include "sim/engine/smpi/arguments.hpp"

#include <smpi/smpi.h>

#include <algorithm>
#include <cstring>

#include "common/text.hpp"

namespace loopcast::engine::smpi {
namespace {

using enum Parameter::Kind;

/// More than any text that SMPI writes.
constexpr std::size_t text_room = 4096;

bool completes_requests(std::string_view name) {
  return name.starts_with("MPI_Wait") || name.starts_with("MPI_Test") ||
         name.starts_with("MPI_Start");
}

/// Any other function only writes the handle that it has the address of.
bool reads_handle(std::string_view name) {
  return completes_requests(name) || name.ends_with("_free") || name.ends_with("_commit") ||
         name == "MPI_Cancel" || name == "MPI_Comm_disconnect";
}

}  // namespace

Arguments::Arguments(const Function& function, const Words& all, bool is_fortran,
                     const Caller& caller, Handles& handles)
    : given(all), fortran(is_fortran), function_(function), handles_(handles) {
  const std::vector<Parameter>& parameters = function.parameters;
  // Neither `argc` nor `argv` is of any use, and Fortran has none.
  const std::size_t first =
      function.name == "MPI_Init" || function.name == "MPI_Init_thread" ? 2 : 0;
  const std::size_t missing = fortran ? first : 0;
  std::size_t next_length = parameters.size() - missing + 1;
  if (fortran) error_code_ = as<int*>(caller.near(given[next_length - 1]));
  for (std::size_t index = first; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    long word = given[index - missing];
    const bool is_value =
        parameter.kind == Integer || parameter.kind == Wide || parameter.kind == Handle;
    // The value of an attribute, and the state of its callbacks, are only ever handed back.
    const bool is_opaque =
        parameter.kind == Callback || (index == 3 && function.name.ends_with("create_keyval")) ||
        (index == 3 && function.name == "MPI_Keyval_create") ||
        (index == 2 && (function.name.ends_with("_set_attr") || function.name == "MPI_Attr_put"));
    if (is_value && fortran) {
      word = parameter.kind == Wide ? *as<long*>(caller.near(word)) : *as<int*>(caller.near(word));
    } else if (is_opaque && fortran && parameter.kind != Callback) {
      word = *as<long*>(caller.near(word));
    } else if (!is_value && !is_opaque) {
      word = caller.near(word);
    }
    if (parameter.kind == Integer) word = static_cast<int>(word);
    if (parameter.kind == Handle)
      word = word_of(handles.object(parameter.handle, static_cast<int>(word)));
    if ((parameter.kind == Text || parameter.kind == Room) && fortran)
      word = copy_text(parameter, as<char*>(word), given.at(next_length++));
    words[index] = word;
  }
  for (std::size_t index = first; index < parameters.size(); ++index) {
    if ((parameters[index].kind == HandleArray || parameters[index].kind == ConstHandleArray) &&
        words[index] != 0)
      words[index] = copy_handles(index, as<int*>(words[index]));
  }
}

std::size_t Arguments::count_of(std::size_t index) const {
  const std::string_view name = function_.name;
  long count = 1;
  if (name.ends_with("lltoallw")) {
    int ranks = 0;
    const bool is_request = function_.parameters[index].kind != ConstHandleArray;
    if (!is_request && words[8] != 0) PMPI_Comm_size(as<MPI_Comm>(words[8]), &ranks);
    count = is_request ? 1 : index == 3 && words[0] == probes::in_place ? 0 : ranks;
  } else if (name == "MPI_Type_get_contents") {
    count = words[3];
  } else if (function_.parameters[index].kind == ConstHandleArray ||
             (completes_requests(name) && index == 1)) {
    count = words[0];
  }
  return std::max(count, 0L);
}

long Arguments::copy_handles(std::size_t index, int* numbers) {
  const Parameter& parameter = function_.parameters[index];
  Copy& copy = copies_.emplace_back(Copy{&parameter, numbers});
  copy.objects.reserve(1);  // An empty array still has an address.
  const bool is_read = parameter.kind == ConstHandleArray || reads_handle(function_.name);
  for (std::size_t at = 0, count = count_of(index); at < count; ++at)
    copy.objects.push_back(handles_.object(parameter.handle, is_read ? numbers[at] : 0));
  return word_of(static_cast<void*>(copy.objects.data()));
}

long Arguments::copy_text(const Parameter& parameter, char* text, std::size_t length) {
  Copy& copy =
      copies_.emplace_back(Copy{.parameter = &parameter, .original = text, .length = length});
  if (parameter.kind == Text) copy.text = trim({text, length});
  copy.text.resize(length + text_room);
  return word_of(copy.text.data());
}

void Arguments::write_back(int status) {
  if (error_code_ != nullptr) *error_code_ = status;
  for (const Copy& copy : copies_) {
    if (copy.parameter->kind == Room) {
      std::memset(copy.original, ' ', copy.length);
      copy.text.copy(static_cast<char*>(copy.original),
                     std::min(copy.text.find('\0'), copy.length));
    }
    if (copy.parameter->kind != HandleArray) continue;
    std::ranges::transform(copy.objects, static_cast<int*>(copy.original), [&](void* object) {
      return handles_.number(copy.parameter->handle, object);
    });
  }
  // Fortran counts requests from 1.
  if (!fortran || status != MPI_SUCCESS || !completes_requests(function_.name)) return;
  int* const found = as<int*>(words[2]);
  if (function_.name.ends_with("any") && *found != MPI_UNDEFINED) ++*found;
  for (int at = 0; function_.name.ends_with("some") && at < *found; ++at) ++as<int*>(words[3])[at];
}

}  // namespace loopcast::engine::smpi
