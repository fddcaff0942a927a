// loopcast-cc, loopcast-c++ and loopcast-fortran: LLVM's compilers, which also keep in each object
// what loopcast needs to build it again for any machine. The name that it is called by chooses one.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "cli/wrapper/mpi.hpp"
#include "common/child.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/build/flags.hpp"
#include "workloads/build/kept.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::build {
namespace {

Words expanded(const Words& arguments) {
  Words words;
  for (const std::string& word : arguments) {
    const bool is_list = word.starts_with('@') && std::filesystem::is_regular_file(word.substr(1));
    const Words more = is_list ? expanded(split_words(read_file(word.substr(1)))) : Words{word};
    words.insert(words.end(), more.begin(), more.end());
  }
  return words;
}

bool has_any(const Words& words, std::initializer_list<std::string_view> flags) {
  return std::ranges::find_first_of(words, flags) != words.end();
}

[[noreturn]] void become(const Words& command) {
  std::vector<char*> pointers;
  for (const std::string& word : command) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  execv(pointers[0], pointers.data());
  std::perror(pointers[0]);
  _exit(127);
}

int compile(Language language, Words arguments) {
  // Results need source lines, and link-time optimization would build other code than is predicted.
  std::erase_if(arguments,
                [](const std::string& word) { return word == "-g0" || word.starts_with("-flto"); });
  for (const std::string& flag : drop_unknown_flags(language, arguments))
    fmt::print(stderr, "warning: LLVM has no flag {}, so it is ignored\n", flag);
  probes::PassOptions options{.keep = true};
  for (const std::string& word : arguments) {
    if (bears_on_optimization(word)) options.flags += shell_quoted(word) + ' ';
  }
  const ScratchFolder twins;
  options.twin_folder = twins.path();
  const Words mpi = prepare_mpi(language, arguments, options);
  setenv(probes::options_variable, options.to_text().c_str(), 1);

  const auto is_input = [](const std::string& word) {
    return word == "-" || (!word.starts_with('-') && (language_of(word) || is_linkable(word)));
  };
  const bool links = std::ranges::any_of(arguments, is_input) &&
                     !has_any(arguments, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-###"});
  Words command = base_flags(language);
  if (links) command.push_back("-L" + (support_folder() / "lib").string());
  if (language != Language::Fortran) {
    command.insert(command.begin(), "--start-no-unused-arguments");
    command.emplace_back("--end-no-unused-arguments");
  }
  command.insert(command.begin(), compiler_for(language));
  command.insert(command.end(), mpi.begin(), mpi.end());
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (links && !has_any(arguments, {"-r", "-static"}))
    std::ranges::copy(mpi_link_flags(language, arguments), std::back_inserter(command));
  const Ending ending = Child([&] { become(command); }, SIGTERM, 0).wait();
  const auto named = std::ranges::find(arguments, "-o");
  const auto joined = std::ranges::find_if(
      arguments, [](const std::string& word) { return word.starts_with("-o"); });
  const std::string output = named != arguments.end() && named + 1 != arguments.end() ? named[1]
                             : joined != arguments.end() ? joined->substr(2)
                                                         : "a.out";
  if (links && ending.ok() && !has_any(arguments, {"-r"}) &&
      std::filesystem::is_regular_file(output))
    keep_link(output, arguments);
  return ending.status;
}

}  // namespace
}  // namespace loopcast::build

int main(int argc, char** argv) {
  using namespace loopcast;
  const std::string name = std::filesystem::path(argv[0]).filename();
  try {
    const Language language = name.ends_with("fortran") ? Language::Fortran
                              : name.ends_with("++")    ? Language::Cxx
                                                        : Language::C;
    return build::compile(language, build::expanded({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: error: {}\n", name, error.what());
    return 1;
  }
}
