#include "sim/execute/process/overlay.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <fstream>

#include "common/digest.hpp"

namespace loopcast::executing {
namespace {

namespace fs = std::filesystem;
using Path = fs::path;

constexpr int most_links = 40;

[[noreturn]] void fail(std::errc code) {
  throw fs::filesystem_error("", std::make_error_code(code));
}

fs::file_status status_of(const Path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored);
}

bool is_below(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// The kernel's own files, whose links lead to no path.
bool is_kernels(const Path& path) { return is_below(path, "/proc") || is_below(path, "/dev/fd"); }

bool is_systems(const Path& path) {
  const auto holds_it = [&](const char* folder) { return is_below(path, folder); };
  return std::ranges::any_of(std::array{"/proc", "/sys", "/dev", "/etc", "/lib", "/usr/lib"},
                             holds_it);
}

}  // namespace

Path Overlay::upper(const Path& path) const { return *scratch_ / "files" / path.relative_path(); }

std::optional<Path> Overlay::find(const Path& path) const {
  if (scratch_ && fs::exists(status_of(upper(path)))) return upper(path);
  for (Path outer = path; !removed_.empty() && outer.has_relative_path();
       outer = outer.parent_path()) {
    if (removed_.contains(outer)) return {};
  }
  const fs::file_status status = status_of(path);
  if ((fs::is_regular_file(status) || !fs::exists(status)) && !is_systems(path)) read_.insert(path);
  return fs::exists(status) ? std::optional(path) : std::nullopt;
}

bool Overlay::exists(const Path& path) const { return find(path).has_value(); }

Path Overlay::resolve(int folder, const char* path, bool follow) const {
  Path done = *path == '/' ? "/" : working_;
  if (*path != '/' && folder != AT_FDCWD) {
    done = fs::read_symlink("/proc/self/fd/" + std::to_string(folder));
    if (scratch_ && is_below(done, fs::canonical(*scratch_))) {
      // Below the scratch folder, one part names the layer or a listing.
      const Path inside = done.lexically_relative(fs::canonical(*scratch_));
      done = ("/" / inside.lexically_relative(*inside.begin())).lexically_normal();
    }
  }
  const Path relative = Path(path).relative_path();
  std::deque<Path> left(relative.begin(), relative.end());
  for (int links = 0; !left.empty();) {
    const Path part = left.front();
    left.pop_front();
    if (part.empty() || part == ".") continue;
    done = part == ".." ? done.parent_path() : done / part;
    if ((left.empty() && !follow) || is_kernels(done)) continue;
    const std::optional<Path> real = find(done);
    if (!real && std::ranges::any_of(left, [](const Path& one) { return !one.empty(); }))
      fail(std::errc::no_such_file_or_directory);
    if (!real || !fs::is_symlink(status_of(*real))) continue;
    if (++links > most_links) fail(std::errc::too_many_symbolic_link_levels);
    const Path target = fs::read_symlink(*real);
    const Path rest = target.relative_path();
    left.insert(left.begin(), rest.begin(), rest.end());
    done = target.is_absolute() ? "/" : done.parent_path();
  }
  return done;
}

Path Overlay::to_read(const Path& path) const {
  if (const std::optional<Path> real = find(path)) return *real;
  fail(std::errc::no_such_file_or_directory);
}

/// By name, whether it is a folder.
std::map<std::string, bool> Overlay::entries(const Path& folder) const {
  std::map<std::string, bool> names;
  for (const Path& layer : {folder, scratch_ ? upper(folder) : folder}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(layer, absent)) {
      if (const auto real = find(folder / entry.path().filename()))
        names[entry.path().filename()] = fs::is_directory(status_of(*real));
    }
  }
  return names;
}

Path Overlay::to_list(const Path& path) {
  Path real = to_read(path);
  if (real == path || !fs::is_directory(real)) return real;
  real = *scratch_ / (std::to_string(getpid()) + "-" + std::to_string(++listings_)) /
         path.relative_path();
  fs::create_directories(real);
  for (const auto& [name, is_folder] : entries(path)) {
    if (is_folder) fs::create_directory(real / name);
    if (!is_folder) std::ofstream(real / name).close();
  }
  return real;
}

/// Makes the scratch layer's folders down to this path's.
Path Overlay::prepare(const Path& path) {
  if (!fs::is_directory(to_read(path.parent_path()))) fail(std::errc::not_a_directory);
  share();
  fs::create_directories(upper(path.parent_path()));
  return upper(path);
}

Path Overlay::to_change(const Path& path, bool keep_content) {
  const std::optional<Path> real = find(path);
  const fs::file_status status = real ? status_of(*real) : fs::file_status();
  if (real && (*real != path || fs::is_other(status) || is_below(path, "/proc"))) return *real;
  Path copy = prepare(path);
  if (!real) return copy;
  if (fs::is_directory(status)) {
    fs::create_directory(copy);
  } else if (keep_content || fs::is_symlink(status)) {
    fs::copy(path, copy, fs::copy_options::copy_symlinks);
  } else {
    std::ofstream(copy).close();
    fs::permissions(copy, status.permissions());
  }
  return copy;
}

Path Overlay::to_create(const Path& path) {
  if (exists(path)) fail(std::errc::file_exists);
  return prepare(path);
}

void Overlay::remove(const Path& path, bool is_folder) {
  if (fs::is_directory(status_of(to_read(path))) != is_folder)
    fail(is_folder ? std::errc::not_a_directory : std::errc::is_a_directory);
  if (is_folder && !entries(path).empty()) fail(std::errc::directory_not_empty);
  fs::remove_all(prepare(path));
  removed_.insert(path);
}

void Overlay::copy_up(const Path& path) {
  const fs::file_status status = status_of(to_read(path));
  if (fs::is_other(status) || is_below(path, "/proc")) fail(std::errc::operation_not_permitted);
  to_change(path, true);
  if (!fs::is_directory(status)) return;
  for (const auto& entry : entries(path)) copy_up(path / entry.first);
}

void Overlay::rename(const Path& from, const Path& to) {
  const bool is_folder = fs::is_directory(status_of(to_read(from)));
  if (from == to) return;
  if (is_below(to, from)) fail(std::errc::invalid_argument);
  copy_up(from);
  if (exists(to)) remove(to, is_folder);
  fs::rename(upper(from), prepare(to));
  removed_.insert(from);
}

void Overlay::change_folder(const Path& path) {
  if (!fs::is_directory(to_read(path))) fail(std::errc::not_a_directory);
  working_ = path;
}

std::size_t Overlay::keep(const Path& folder) const {
  std::size_t kept = 0;
  if (!scratch_ || !fs::exists(upper("/"))) return kept;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(upper("/"))) {
    const Path path = "/" / entry.path().lexically_relative(upper("/"));
    const bool is_folder = fs::is_directory(entry.symlink_status());
    const bool is_file = fs::is_regular_file(entry.symlink_status());
    if (is_folder ? fs::is_directory(status_of(path))
        : is_file ? file_digest(path) == file_digest(entry.path())
                  : !entry.is_symlink())
      continue;
    const Path copy =
        folder / (is_below(path, start_) ? path.lexically_relative(start_) : path.relative_path());
    fs::create_directories(copy.parent_path());
    if (fs::exists(status_of(copy))) continue;
    is_folder ? static_cast<void>(fs::create_directory(copy))
              : fs::copy(entry.path(), copy, fs::copy_options::copy_symlinks);
    ++kept;
  }
  return kept;
}

}  // namespace loopcast::executing
