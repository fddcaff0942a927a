// The files as an executed program sees them: the user's, under a scratch layer that takes every
// change. It guards against mishaps, not against a program that means harm.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "common/scratch_folder.hpp"

namespace loopcast::executing {

/// Redirects an executed program's file calls, so that it changes only copies. `with_files` makes
/// one for each run. An MPI run calls `share` before it forks its ranks.
///
/// For each system call, the handler first passes the program's path through `resolve`. It gives
/// the result to `to_read`, `to_change` or one of their like, which return the path to use on the
/// host. They throw `std::filesystem::filesystem_error` if the system call should fail.
///
/// After the run, `read` names the inputs that the result depends on, and `keep` can save the
/// outputs. A scratch folder that the overlay made is deleted with it.
class Overlay {
 public:
  using Path = std::filesystem::path;

  /// The program starts in `folder`. Without a `scratch` folder, one is made when first needed.
  explicit Overlay(const Path& folder, std::optional<Path> scratch = {})
      : start_(std::filesystem::canonical(folder)),
        working_(start_),
        scratch_(std::move(scratch)) {}

  /// Processes that are forked from now on see the files that each other writes.
  void share() {
    if (!scratch_) scratch_ = own_scratch_.emplace().path();
  }

  /// Makes the path absolute and follows its links, the last one only with `follow`. `folder` is a
  /// file descriptor.
  Path resolve(int folder, const char* path, bool follow) const;

  Path to_read(const Path& path) const;
  /// A folder that only lists the names in this one.
  Path to_list(const Path& path);
  /// A scratch copy, which is left empty unless it must `keep_content`. Devices are not copied.
  Path to_change(const Path& path, bool keep_content);
  /// Throws if the path already exists.
  Path to_create(const Path& path);
  void remove(const Path& path, bool is_folder);
  void rename(const Path& from, const Path& to);
  bool exists(const Path& path) const;

  const Path& working_folder() const { return working_; }
  void change_folder(const Path& path);

  /// The files of the user's that were used, or looked for in vain.
  const std::set<Path>& read() const { return read_; }
  /// Copies what was written to `folder`: files below the starting folder by their relative paths,
  /// and others by their absolute ones. Returns how many there were.
  std::size_t keep(const Path& folder) const;

 private:
  std::optional<Path> find(const Path& path) const;
  Path upper(const Path& path) const;
  Path prepare(const Path& path);
  std::map<std::string, bool> entries(const Path& folder) const;
  void copy_up(const Path& path);

  Path start_, working_;
  mutable std::set<Path> read_;
  std::optional<Path> scratch_;
  std::optional<ScratchFolder> own_scratch_;
  std::set<Path> removed_;  ///< Of the user's, with all below them.
  int listings_ = 0;
};

}  // namespace loopcast::executing
