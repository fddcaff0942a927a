#include "sim/execute/process/loader.hpp"

#include <link.h>

#include <cassert>

#include "common/error.hpp"
#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {
namespace {

void* open_in(Lmid_t space, const std::string& path) {
  void* const handle = dlmopen(space, path.c_str(), RTLD_NOW);
  if (handle != nullptr) return handle;
  throw Error({}, std::string("the program cannot be loaded: ") + dlerror(),
              "check that its libraries are installed, or set LD_LIBRARY_PATH");
}

}  // namespace

Loader::Loader(const std::string& runtime, std::span<const Hook> hooks) {
  void* const handle = open_in(LM_ID_NEWLM, runtime);
  auto** const table = static_cast<void**>(dlsym(handle, "loopcast_runtime"));
  for (std::size_t index = 0; index < hooks.size(); ++index) table[index] = hooks[index].function;
  dlinfo(handle, RTLD_DI_LMID, &space_);
  library_ = open_in(space_, "libc.so.6");
}

void Loader::load(const std::string& program) {
  assert(program_ == nullptr);
  program_ = open_in(space_, program);
  const link_map* map = nullptr;
  dlinfo(program_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  if (map->l_addr != 0)
    throw Error({}, "the program's data do not fit into this host's memory",
                "make its arrays smaller");
}

std::pair<std::uint64_t, std::uint64_t> Loader::library_range() const {
  dl_find_object found{};
  _dl_find_object(library<void>("exit"), &found);
  return {address_of(found.dlfo_map_start), address_of(found.dlfo_map_end)};
}

}  // namespace loopcast::executing
