#include "sim/execute/process/file_calls.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>

#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {
namespace {

using Path = Overlay::Path;

enum class Action {
  Look,
  Change,
  Create,
  Open,
  Remove,
  Rename,
  Link,
  Enter,
  Locate,
  Pretend,
  Lack
};

struct FileCall {
  long number;
  Action action;
  int path = 0;     ///< The argument that is its path.
  bool at = false;  ///< The one before is the folder that the path starts from.
  bool follows = true;
  int flags = -1;  ///< The argument that has AT_ or O_ flags.
};

#ifdef __x86_64__
constexpr long fchmodat2 = 452;
constexpr FileCall file_call_rules[] = {
    {SYS_open, Action::Open, 0, false, true, 1},
    {SYS_openat, Action::Open, 1, true, true, 2},
    {SYS_creat, Action::Open},
    {SYS_stat, Action::Look},
    {SYS_lstat, Action::Look, 0, false, false},
    {SYS_newfstatat, Action::Look, 1, true, true, 3},
    {SYS_statx, Action::Look, 1, true, true, 2},
    {SYS_statfs, Action::Look},
    {SYS_access, Action::Look},
    {SYS_faccessat, Action::Look, 1, true},
    {SYS_faccessat2, Action::Look, 1, true, true, 3},
    {SYS_readlink, Action::Look, 0, false, false},
    {SYS_readlinkat, Action::Look, 1, true, false},
    {SYS_truncate, Action::Change},
    {SYS_chmod, Action::Change},
    {SYS_fchmodat, Action::Change, 1, true},
    {SYS_utime, Action::Change},
    {SYS_utimes, Action::Change},
    {SYS_utimensat, Action::Change, 1, true, true, 3},
    {SYS_mkdir, Action::Create, 0, false, false},
    {SYS_mkdirat, Action::Create, 1, true, false},
    {SYS_mknod, Action::Create, 0, false, false},
    {SYS_mknodat, Action::Create, 1, true, false},
    {SYS_symlink, Action::Create, 1, false, false},
    {SYS_symlinkat, Action::Create, 2, true, false},
    {SYS_unlink, Action::Remove, 0, false, false},
    {SYS_unlinkat, Action::Remove, 1, true, false, 2},
    {SYS_rmdir, Action::Remove, 0, false, false},
    {SYS_rename, Action::Rename, 0, false, false},
    {SYS_renameat, Action::Rename, 1, true, false},
    {SYS_link, Action::Link, 0, false, false},
    {SYS_linkat, Action::Link, 1, true, false},
    {SYS_chdir, Action::Enter},
    {SYS_fchdir, Action::Enter},
    {SYS_getcwd, Action::Locate},
    // Owners and attributes bear on no run. The `f` forms could reach a file that is only read.
    {SYS_fchmod, Action::Pretend},
    {SYS_chown, Action::Pretend},
    {SYS_fchown, Action::Pretend},
    {SYS_lchown, Action::Pretend},
    {SYS_fchownat, Action::Pretend},
    {SYS_setxattr, Action::Pretend},
    {SYS_lsetxattr, Action::Pretend},
    {SYS_fsetxattr, Action::Pretend},
    {SYS_removexattr, Action::Pretend},
    {SYS_lremovexattr, Action::Pretend},
    {SYS_fremovexattr, Action::Pretend},
    // Callers fall back on the older forms.
    {SYS_openat2, Action::Lack},
    {SYS_renameat2, Action::Lack},
    {SYS_futimesat, Action::Lack},
    {fchmodat2, Action::Lack},
    {SYS_io_uring_setup, Action::Lack},
};
constexpr long create = SYS_creat, remove_folder = SYS_rmdir;
#else
constexpr FileCall file_call_rules[] = {{SYS_openat, Action::Lack}};
constexpr long create = -1, remove_folder = -1;
#endif

long checked(long result) { return result < 0 ? -errno : result; }

int random_file(std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<std::uint64_t> numbers(1 << 17);
  std::ranges::generate(numbers, generator);
  const int file = memfd_create("random", 0);
  static_cast<void>(pwrite(file, numbers.data(), numbers.size() * sizeof numbers[0], 0));
  return file;
}

long open_file(Overlay& files, const Path& path, int flags, long mode, std::uint64_t seed) {
  if (path == "/dev/tty" || path == "/dev/fd/1" || path == "/proc/self/fd/1")
    return checked(dup(1));
  if (path == "/dev/fd/2" || path == "/proc/self/fd/2") return checked(dup(2));
  if (path == "/dev/urandom" || path == "/dev/random") return random_file(seed);
  const bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
  const bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) != 0;
  const bool creates = (flags & O_CREAT) != 0 && ((flags & O_EXCL) != 0 || !files.exists(path));
  const Path real = creates ? files.to_create(path)
                    : nameless || !writes
                        ? files.to_list(path)
                        : (files.to_read(path), files.to_change(path, (flags & O_TRUNC) == 0));
  return checked(open(real.c_str(), flags, mode));
}

long locate(const Overlay& files, char* buffer, std::size_t size) {
  const std::string& folder = files.working_folder().native();
  if (folder.size() >= size) return -ERANGE;
  std::memcpy(buffer, folder.c_str(), folder.size() + 1);
  return std::ssize(folder) + 1;
}

long make(Overlay& files, const FileCall& call, SystemArguments& given, std::uint64_t seed) {
  const auto pass_on = [&] {
    return checked(
        syscall(call.number, given[0], given[1], given[2], given[3], given[4], given[5]));
  };
  const auto text = [&](int index) { return pointer_to<char>(given[index]); };
  if (call.action == Action::Pretend) return 0;
  if (call.action == Action::Lack) return -ENOSYS;
  if (call.action == Action::Locate) return locate(files, text(0), given[1]);
  if (call.number == SYS_fchdir)
    return files.change_folder(files.resolve(static_cast<int>(given[0]), "", true)), 0;
  if (text(call.path) == nullptr || *text(call.path) == '\0')
    return call.action == Action::Look ? pass_on() : call.number == SYS_utimensat ? 0 : -ENOENT;

  const int flags = call.flags >= 0 ? static_cast<int>(given[call.flags]) : 0;
  const int no_follow = call.action == Action::Open ? O_NOFOLLOW | O_EXCL : AT_SYMLINK_NOFOLLOW;
  const auto path_at = [&](int index) {
    return files.resolve(call.at ? static_cast<int>(given[index - 1]) : AT_FDCWD, text(index),
                         call.follows && (flags & no_follow) == 0);
  };
  const Path path = path_at(call.path);
  Path real;
  switch (call.action) {
    case Action::Open:
      return call.number == create
                 ? open_file(files, path, O_CREAT | O_WRONLY | O_TRUNC, given[1], seed)
                 : open_file(files, path, flags, given[call.flags + 1], seed);
    case Action::Remove:
      files.remove(path, call.number == remove_folder || (flags & AT_REMOVEDIR) != 0);
      return 0;
    case Action::Rename:
      files.rename(path, path_at(2 * call.path + 1));
      return 0;
    case Action::Link:
      files.to_read(path);
      real = files.to_change(path, true);
      return checked(link(real.c_str(), files.to_create(path_at(2 * call.path + 1)).c_str()));
    case Action::Enter:
      files.change_folder(path);
      return 0;
    case Action::Create:
      real = files.to_create(path);
      break;
    default:
      real = files.to_read(path);
      if (call.action == Action::Change) real = files.to_change(path, true);
      // A device is not copied, and so must be left as it is.
      if (call.action == Action::Change && real == path) return 0;
  }
  given[call.path] = static_cast<long>(address_of(real.c_str()));
  return pass_on();
}

}  // namespace

std::vector<long> file_calls() {
  std::vector<long> numbers;
  for (const FileCall& call : file_call_rules) numbers.push_back(call.number);
  return numbers;
}

long make_file_call(Overlay& files, long number, SystemArguments arguments, std::uint64_t seed) {
  try {
    return make(files, *std::ranges::find(file_call_rules, number, &FileCall::number), arguments,
                seed);
  } catch (const std::filesystem::filesystem_error& error) {
    return -error.code().value();
  }
}

}  // namespace loopcast::executing
