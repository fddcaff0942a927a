// Reads a trace of any length line by line, gzipped or not.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"

struct gzFile_s;

namespace loopcast::trace {

class LineReader {
 public:
  explicit LineReader(std::string path);

  /// Without a byte-order mark or white space at either end; it lasts until the next call.
  std::optional<std::string_view> next();
  /// Whether the file stopped in the last line that was read, before any line end.
  bool unfinished() const { return unfinished_; }
  /// "file:line" of that line. It is all in `file` past the lines that a Location can count.
  Location where() const;

 private:
  bool refill();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::int64_t line_ = 0;
  bool unfinished_ = false;
};

}  // namespace loopcast::trace
