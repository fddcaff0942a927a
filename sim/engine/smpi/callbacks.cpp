#include "sim/engine/smpi/callbacks.hpp"

#include <smpi/smpi.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <simgrid/s4u/Actor.hpp>

#include "sim/engine/smpi/datatypes.hpp"

namespace loopcast::engine::smpi {
namespace {

using probes::HandleKind;

/// By actor. SMPI calls back in the actor that made the object.
std::map<aid_t, Calls*> callers;

Calls& current() { return *callers.at(simgrid::s4u::this_actor::get_pid()); }

/// Bytes that lie in the rank for the length of a callback.
class Lent {
 public:
  Lent(const void* from, std::size_t bytes)
      : bytes_(bytes), address(current().caller.allocate(bytes)) {
    if (address == 0) throw Refusal{"finds no memory for its callback", "make the problem smaller"};
    if (bytes > 0) std::memcpy(as<void*>(current().caller.near(address)), from, bytes);
  }
  template <class Value>
  explicit Lent(const Value& value) : Lent(&value, sizeof value) {}

  /// Copies them to `to`, unless that is null, and frees them.
  void give_back(void* to) const {
    if (to != nullptr) std::memcpy(to, as<void*>(current().caller.near(address)), bytes_);
    current().caller.release(address);
  }

 private:
  std::size_t bytes_;

 public:
  const long address;
};

// SMPI passes these two kinds no state, so each of the program's functions needs one of ours. A
// function has the same address in all ranks.
constexpr std::size_t most_functions = 64;
std::vector<std::pair<long, HandleKind>> programs_functions;

std::size_t slot_for(long function, HandleKind kind) {
  const auto known = std::ranges::find(programs_functions, std::pair(function, kind));
  if (known != programs_functions.end()) return known - programs_functions.begin();
  if (programs_functions.size() == most_functions)
    throw Refusal{"passes the fixed limit of 64 reductions and error handlers", "use fewer"};
  programs_functions.emplace_back(function, kind);
  return programs_functions.size() - 1;
}

void reduce(long function, void* in, void* both, int count, MPI_Datatype type) {
  const Shape shape = shape_of(type);
  const MPI_Aint first = shape.first;
  const std::size_t bytes = count > 0 ? (count - 1) * shape.extent() + shape.end - first : 0;
  const Lent left(static_cast<char*>(in) + first, bytes),
      right(static_cast<char*>(both) + first, bytes);
  const Lent numbers(std::array{count, current().handles.number(HandleKind::Datatype, type)});
  current().caller.invoke(function, {left.address - first, right.address - first, numbers.address,
                                     numbers.address + long{sizeof count}});
  right.give_back(static_cast<char*>(both) + first);
  left.give_back(nullptr);
  numbers.give_back(nullptr);
}

void handle_error(std::pair<long, HandleKind> handler, void* object, int code) {
  const Lent numbers(std::array{current().handles.number(handler.second, object), code});
  current().caller.invoke(handler.first, {numbers.address, numbers.address + long{sizeof code}});
  numbers.give_back(nullptr);
}

template <std::size_t slot_number>
void reduction(void* in, void* both, const int* count, MPI_Datatype* type) {
  reduce(programs_functions[slot_number].first, in, both, *count, *type);
}
template <std::size_t slot_number>
void error_handler(void** object, const int* code) {
  handle_error(programs_functions[slot_number], *object, *code);
}

template <std::size_t... slots>
long function_at(std::size_t slot, bool reduces, std::index_sequence<slots...> /*all*/) {
  return reduces ? reinterpret_cast<long>(std::array{&reduction<slots>...}.at(slot))
                 : reinterpret_cast<long>(std::array{&error_handler<slots>...}.at(slot));
}

int create_with_slot(Calls& calls, const Function& function, Arguments& call, HandleKind kind) {
  callers[simgrid::s4u::this_actor::get_pid()] = &calls;
  if (call.words[0] != 0)
    call.words[0] = function_at(slot_for(call.words[0], kind), kind == HandleKind::Op,
                                std::make_index_sequence<most_functions>());
  return function.call(call.words);
}

struct Key {
  long copy = 0, remove = 0, state = 0;
  HandleKind kind = HandleKind::Comm;
};
std::deque<Key> keys;

int copy_attribute(void* object, int number, const Key* key, long value, long* copy, int* copied) {
  const Lent result(*copy), flag(*copied);
  const long status =
      current().caller.invoke(key->copy, {current().handles.number(key->kind, object), number,
                                          key->state, value, result.address, flag.address});
  result.give_back(copy);
  flag.give_back(copied);
  return static_cast<int>(status);
}
int delete_attribute(void* object, int number, long value, const Key* key) {
  return static_cast<int>(current().caller.invoke(
      key->remove, {current().handles.number(key->kind, object), number, value, key->state}));
}

}  // namespace

int create_operation(Calls& calls, const Function& function, Arguments& call) {
  return create_with_slot(calls, function, call, HandleKind::Op);
}

int create_error_handler(Calls& calls, const Function& function, Arguments& call) {
  return create_with_slot(
      calls, function, call,
      function.name.starts_with("MPI_Win") ? HandleKind::Win : HandleKind::Comm);
}

int create_key(Calls& calls, const Function& function, Arguments& call) {
  if (call.fortran) throw Refusal{"cannot be simulated in Fortran", "keep the value in a variable"};
  callers[simgrid::s4u::this_actor::get_pid()] = &calls;
  Words& words = call.words;
  const HandleKind kind = function.name.starts_with("MPI_Win")    ? HandleKind::Win
                          : function.name.starts_with("MPI_Type") ? HandleKind::Datatype
                                                                  : HandleKind::Comm;
  const Key& key = keys.emplace_back(Key{words[0], words[1], words[3], kind});
  if (key.copy != 0 && key.copy != word_of(MPI_DUP_FN))
    words[0] = reinterpret_cast<long>(&copy_attribute);
  if (key.remove != 0) words[1] = reinterpret_cast<long>(&delete_attribute);
  words[3] = word_of(&key);
  return function.call(words);
}

}  // namespace loopcast::engine::smpi
