// Lines from zlib's reader, which passes plain files through unchanged.
#include "views/trace/line_reader.hpp"

#include <zlib.h>

#include <cctype>
#include <cerrno>
#include <climits>
#include <cstring>
#include <utility>

#include "common/limits.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast::trace {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::size_t longest_line = 1 << 24;  // A header for a million ranks takes 9 MiB.

}  // namespace

LineReader::LineReader(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose), buffer_(block_bytes) {
  if (file_ == nullptr) {
    throw Error({path_}, std::string("cannot open the file: ") + std::strerror(errno),
                "check its name");
  }
  gzbuffer(file_.get(), block_bytes / 4);
  // What a tracer wrote is ASCII, and may be far larger than memory. What an editor saved with
  // a byte-order mark is small.
  if (!refill() || isascii(buffer_.front()) != 0) return;
  do {
    limits::file_size.check(static_cast<double>(end_), {path_}, "this file, which no tracer wrote,",
                            "check that it is the right one");
  } while (refill());
  const std::string text = decode_text({buffer_.data(), end_}, path_);
  buffer_.assign(text.begin(), text.end());
  buffer_.resize(text.size() + block_bytes);
  end_ = text.size();
}

Location LineReader::where() const {
  if (line_ > INT_MAX) return {path_ + ":" + std::to_string(line_)};
  return {path_, static_cast<int>(line_)};
}

bool LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ == buffer_.size()) buffer_.resize(2 * end_);
  const int count = gzread(file_.get(), buffer_.data() + end_, buffer_.size() - end_);
  if (count > 0) {
    end_ += count;
    return true;
  }
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_OK) return false;
  if (status == Z_ERRNO) {
    throw Error(where(), std::string("cannot read the file: ") + std::strerror(errno),
                "name a readable file");
  }
  ++line_;
  throw Error(where(),
              status == Z_BUF_ERROR ? "the trace is cut: its gzip data stop in this line"
                                    : "the gzip data are damaged, at or near this line",
              "copy or write the trace again");
}

std::optional<std::string_view> LineReader::next() {
  std::size_t length = 0;
  for (;;) {
    const std::size_t searched = length;
    const std::string_view held(buffer_.data() + begin_, end_ - begin_);
    length = held.find('\n', searched);
    if (length != std::string_view::npos) break;
    length = held.size();
    if (length >= longest_line) {
      ++line_;
      throw Error(where(), "the line is longer than 16 MiB",
                  "give a Paraver trace whose lines end in LF or CRLF");
    }
    if (refill()) continue;
    if (length == 0) return std::nullopt;
    unfinished_ = true;
    break;
  }
  std::string_view line(buffer_.data() + begin_, length);
  begin_ += unfinished_ ? length : length + 1;
  ++line_;
  return line.empty() || (line.front() > ' ' && line.back() > ' ') ? line : trim(line);
}

}  // namespace loopcast::trace
