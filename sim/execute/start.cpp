#include "sim/execute/start.hpp"

#include <unistd.h>

#include <cstring>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace loopcast::executing {
namespace {

/// Lays lists of strings out at the start of the arena.
class Strings {
 public:
  char** add(const std::vector<std::string>& texts) {
    auto** const list = static_cast<char**>(take((texts.size() + 1) * sizeof(char*)));
    for (std::size_t index = 0; index < texts.size(); ++index)
      std::ranges::copy(texts[index],
                        list[index] = static_cast<char*>(take(texts[index].size() + 1)));
    return list;
  }

 private:
  void* take(std::size_t bytes) {
    if (next_ + bytes > probes::image_address)
      throw Error({}, "the program's arguments and environment pass the fixed limit of 4 MiB",
                  "put the data into a file");
    return pointer_to(std::exchange(next_, next_ + round_up(bytes, sizeof(char*))));
  }

  std::uint64_t next_ = Arena::base + Arena::page_size;
};

/// The user's, but for OpenMP's variables, which the settings stand for.
std::vector<std::string> environment_of(const Execution& run) {
  std::map<std::string, std::string> variables = run.environment;
  variables.try_emplace("OMP_NUM_THREADS", std::to_string(run.point.settings.threads));
  for (const char* name : {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"})
    variables.try_emplace(name, "1");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = std::min(text.find('='), text.size() - 1);
    if (!text.starts_with("OMP_"))
      variables.try_emplace(std::string(text.substr(0, equals)), text.substr(equals + 1));
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables)
    entries.push_back(std::string(name).append("=").append(value));
  return entries;
}

void watch_globals(Execution& run) {
  std::uint64_t first = UINT64_MAX, end = 0;
  for (const build::Symbol& symbol : run.point.build->linked.symbols) {
    if (!symbol.starts_as_zeros) continue;
    first = std::min(first, symbol.address);
    end = std::max(end, symbol.address + symbol.bytes);
  }
  // The first page may come from the file, with others that the host has at hand.
  first = round_up(first, Arena::page_size);
  if (end > first) run.arena.watch(first, round_up(end - first, Arena::page_size));
}

}  // namespace

void start_program(Execution& run) {
  const Point& point = run.point;
  Loader& loader = *run.loader;
  std::vector<std::string> words = run.arguments;
  words.insert(words.begin(), point.workload.name);
  Strings strings;
  char** const arguments = strings.add(words);
  char** const environment = *loader.library<char**>("environ") = strings.add(environment_of(run));
  *loader.library<char*>("program_invocation_name") =
      *loader.library<char*>("program_invocation_short_name") = arguments[0];
#ifdef __x86_64__
  constexpr unsigned flushes_subnormals = 0x8040;  // As a program linked with -ffast-math does.
  if (point.build->fast_math) _mm_setcsr(_mm_getcsr() | flushes_subnormals);
#endif

  Link const link = run.scheduler.tree.first_link();
  run.scheduler.library_locals.emplace_back(
      reinterpret_cast<char*>(loader.library<int*()>("__errno_location")()), sizeof(int));
  std::optional<Error> failure;
  run.invoke(link, false, [&] {
    // What it prints just before a crash must not be lost.
    loader.library<decltype(setvbuf)>("setvbuf")(*loader.library<std::FILE*>("stdout"), nullptr,
                                                 _IOLBF, BUFSIZ);
    try {
      loader.load(point.build->linked.path);
    } catch (const Error& error) {
      failure = error;
    }
  });
  if (failure) throw Error(*failure);
  // These are the exceptions that a thread is handling.
  if (auto* const exceptions = loader.symbol<char*()>("__cxa_get_globals"))
    run.scheduler.library_locals.emplace_back(exceptions(), 2 * sizeof(void*));
  watch_globals(run);
  int status = 0;
  run.invoke(link, false, [&] {
    status = loader.symbol<int(int, char**, char**)>("main")(static_cast<int>(words.size()),
                                                             arguments, environment);
  });
  if (point.build->find("__loopcast_void_main") != nullptr) status = 0;
  run.invoke(link, false, [&] { loader.library<void(int)>("exit")(status); });
  __builtin_unreachable();
}

}  // namespace loopcast::executing
