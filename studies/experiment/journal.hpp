// The file in which finished points are saved one by one, so that a sweep can resume.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/error.hpp"
#include "common/file_descriptor.hpp"

namespace loopcast {

/// A store of texts by key that survives a crash. A `ResultsFile` opens the one beside its output,
/// and a sweep without an output file uses one in memory.
///
/// Opening reads the file once, and remembers where the last record of each key lies. `append` then
/// adds records, and a later record hides an earlier one with the same key. Nothing is overwritten,
/// so a `Place` stays valid until `clear`. A writer holds a lock on the file for as long as the
/// object lives.
///
/// Each record is a line with a checksum. A line that was cut short or damaged counts as absent.
class Journal {
 public:
  struct Place {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  /// Makes a journal in memory, which ends with this process.
  Journal();
  /// Opens the journal beside the results file `output`, and reads it if it exists. Unless it is
  /// `read_only`, it is created and locked.
  Journal(const std::string& output, bool read_only);

  static std::string path_for(const std::string& output);

  /// The last record with this key.
  std::optional<Place> find(const std::string& key) const;
  std::string read(Place place) const;
  /// The text of the last record with this key; empty if there is none.
  std::string value(const std::string& key) const;
  /// `key` has no space and `text` no line end. Throws if the disk is full.
  Place append(const std::string& key, std::string_view text);
  void clear();

 private:
  void lock() const;
  void load();
  void add_line(std::string_view line);

  std::string path_;
  FileDescriptor file_;
  std::uint64_t size_ = 0;  ///< Up to the end of the last whole line.
  std::unordered_map<std::string, Place> places_;
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

}  // namespace loopcast
