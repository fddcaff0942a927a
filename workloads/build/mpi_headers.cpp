#include "workloads/build/mpi_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/digest.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/build/host_mpi.hpp"
#include "workloads/build/mpi_interface.hpp"
#include "workloads/build/source_scan.hpp"

namespace loopcast::build {
namespace {

namespace fs = std::filesystem;

std::string_view type_of(const MpiHandle& handle) {
  return probes::handle_kinds.at(static_cast<std::size_t>(handle.kind));
}

std::string c_lists() {
  std::string text =
      fmt::format("#define MPI_BOTTOM ((void *){})\n#define MPI_IN_PLACE ((void *){})\n",
                  probes::bottom, probes::in_place);
  for (const std::string_view kind : probes::handle_kinds) {
    text += fmt::format(
        "typedef int MPI_{0};\n#define MPI_{1}_c2f(h) (h)\n#define MPI_{1}_f2c(h) (h)\n", kind,
        kind == "Datatype" ? "Type" : kind);
  }
  for (const MpiConstant& constant : mpi_constants())
    text += fmt::format("#define {} ({})\n", constant.name, constant.value);
  for (const MpiHandle& handle : mpi_handles())
    text += fmt::format("#define {} {}\n", handle.name, handle.number);
  return text;
}

/// Parameters have no names here, since a program may have macros with any.
std::string c_calls() {
  std::string text;
  for (const MpiFunction& function : mpi_functions()) {
    Words types;
    for (const MpiParameter& parameter : parameters_of(function)) types.push_back(parameter.type);
    text += fmt::format("int {0}({1}), P{0}({1});\n", function.name,
                        types.empty() ? "void" : join(types, ", "));
  }
  return text;
}

/// It is good in fixed and in free form.
std::string fortran_header() {
  std::string text;
  const auto add = [&](std::string_view name, long value) {
    text += fmt::format("      integer {0}\n      parameter ({0} = {1})\n", name, value);
  };
  for (const MpiConstant& constant : mpi_constants()) add(constant.name, constant.value);
  for (const MpiHandle& handle : mpi_handles()) add(handle.name, handle.number);
  for (const auto& [name, value] : {MpiConstant{"MPI_SOURCE", 1},
                                    {"MPI_TAG", 2},
                                    {"MPI_ERROR", 3},
                                    {"MPI_INTEGER_KIND", 4},
                                    {"MPI_ADDRESS_KIND", 8},
                                    {"MPI_OFFSET_KIND", 8},
                                    {"MPI_COUNT_KIND", 8}})
    add(name, value);
  return text + fmt::format(R"(      integer MPI_BOTTOM, MPI_IN_PLACE
      integer MPI_STATUS_IGNORE(MPI_STATUS_SIZE)
      integer MPI_STATUSES_IGNORE(MPI_STATUS_SIZE, 1)
      common /{0}/ MPI_BOTTOM, MPI_IN_PLACE
      common /{0}/ MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE
      double precision MPI_WTIME, MPI_WTICK
      external MPI_WTIME, MPI_WTICK
)",
                            probes::fortran_block);
}

/// Any argument but a text is passed by its address, whatever its type. The names are for keywords.
std::string f08_interface(const MpiFunction& function) {
  static const std::map<std::string, std::string> standard_names{{"dst", "dest"},
                                                                 {"src", "source"}};
  Words names;
  std::string declarations;
  for (const MpiParameter& parameter : parameters_of(function)) {
    if (parameter.name == "argc" || parameter.name == "argv") continue;
    const auto standard = standard_names.find(parameter.name);
    names.push_back(function.name.starts_with("MPI_Win_allocate") && parameter.name == "base"
                        ? "baseptr"
                    : standard != standard_names.end() ? standard->second
                                                       : parameter.name);
    declarations += parameter.type.find("char") != std::string::npos
                        ? fmt::format("character(*) :: {}\n", names.back())
                        : fmt::format("integer :: {0}(*)\n!dir$ ignore_tkr {0}\n", names.back());
  }
  names.emplace_back("ierror");
  return fmt::format("subroutine {}({})\n{}integer, optional :: ierror\nend subroutine\n",
                     function.name, join(names, ", &\n"), declarations);
}

/// `header` is the text of `mpif.h`, in lower case.
std::string fortran_modules(const std::string& header) {
  std::string externals, interfaces, renames, types, handles, comparisons;
  for (const MpiFunction& function : mpi_functions()) {
    if (has_word(header, lower_case(function.name))) continue;
    externals += fmt::format("external {}\n", function.name);
    interfaces += f08_interface(function);
  }
  for (const MpiHandle& handle : mpi_handles()) {
    if (!has_word(header, lower_case(handle.name))) continue;
    renames += fmt::format(", &\nraw_{0} => {0}", handle.name);
    handles += fmt::format("type(MPI_{1}), parameter :: {0} = MPI_{1}(raw_{0})\n", handle.name,
                           type_of(handle));
  }
  for (const std::string_view kind : probes::handle_kinds) {
    types += fmt::format("type, bind(c) :: MPI_{}\ninteger :: MPI_VAL\nend type\n", kind);
    for (const auto& [word, sign] : {std::pair("eq", "=="), std::pair("ne", "/=")}) {
      types +=
          fmt::format("interface operator({})\nmodule procedure loopcast_{}_{}\nend interface\n",
                      sign, word, kind);
      comparisons += fmt::format(
          "elemental logical function loopcast_{0}_{1}(a, b)\ntype(MPI_{1}), intent(in) :: a, b\n"
          "loopcast_{0}_{1} = a%MPI_VAL {2} b%MPI_VAL\nend function\n",
          word, kind, sign);
    }
  }
  return fmt::format(R"(module loopcast_mpif
include 'mpif.h'
end module
module mpi
use loopcast_mpif
{}end module
module mpi_f08
use loopcast_mpif{}
{}type :: MPI_Status
sequence
integer :: loopcast_before(MPI_SOURCE - 1)
integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR
integer :: loopcast_after(MPI_STATUS_SIZE - MPI_ERROR)
end type
{}interface
{}end interface
contains
{}end module
)",
                     externals, renames, types, handles, interfaces, comparisons);
}

/// The folder is named after its content.
fs::path folder_with(const std::map<std::string, std::string>& files) {
  std::string all;
  for (const auto& [name, text] : files) all += name + text;
  return cached_folder("toolchains", all, [&](const ScratchFolder& scratch) {
    for (const auto& [name, text] : files) write_file(scratch.file(name), text);
  });
}

const fs::path& simulated_headers() {
  static const fs::path folder = folder_with({{"mpi.h", read_file(support_folder() / "mpi/mpi.h")},
                                              {"mpi_lists.h", c_lists()},
                                              {"mpi_calls.h", c_calls()},
                                              {"mpif.h", fortran_header()}});
  return folder;
}

}  // namespace

Words mpi_compile_flags(Mpi mpi, Language language) {
  if (mpi == Mpi::Simulated) return {"-I" + simulated_headers().string()};
  Words flags = host_mpi_flags(language);
  std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-I"); });
  // Open MPI declares MPI_Sizeof for kinds that flang lacks, so its header is used without that.
  for (const std::string& flag : language == Language::Fortran ? flags : Words{}) {
    if (!fs::exists(flag.substr(2) + "/mpif.h")) continue;
    const std::string text = read_file(flag.substr(2) + "/mpif.h");
    std::vector<std::string_view> lines = split(text, '\n');
    std::erase_if(lines, [](std::string_view line) {
      return line.find("mpif-sizeof.h") != std::string_view::npos;
    });
    flags.insert(flags.begin(), "-I" + folder_with({{"mpif.h", join(lines, "\n")}}).string());
    break;
  }
  if (language == Language::Cxx)
    flags.insert(flags.end(), {"-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"});
  return flags;
}

std::string mpi_modules_source(Mpi mpi) {
  Words folders;
  for (const std::string& flag : mpi_compile_flags(mpi, Language::Fortran))
    folders.push_back(flag.substr(2));
  std::string header;
  const fs::path includer = folder_with({{"header.f90", "include 'mpif.h'\n"}}) / "header.f90";
  for (const auto& [path, text] : scan_source(includer, folders).texts) {
    for (const std::string_view line : split(text, '\n'))
      header += lower_case(line.substr(0, line.find('!'))) + '\n';
  }
  return folder_with({{"mpi.f90", fortran_modules(header)}}) / "mpi.f90";
}

}  // namespace loopcast::build
