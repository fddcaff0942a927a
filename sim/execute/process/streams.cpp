#include "sim/execute/process/streams.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "common/error.hpp"

namespace loopcast::executing {
namespace {

constexpr long kept_bytes = 64 << 10;
/// The program's own descriptors then get the numbers that they would natively, more or less.
constexpr int first_own = 200;

FileDescriptor moved_away(int number) {
  return FileDescriptor(fcntl(number, F_DUPFD_CLOEXEC, first_own));
}

long size_of(const FileDescriptor& file) {
  struct stat status{};
  fstat(file.number(), &status);
  return status.st_size;
}

}  // namespace

Streams::Streams(const std::string& input, bool show)
    : output_(moved_away(FileDescriptor(memfd_create("output", 0)).number())), show_(show) {
  const FileDescriptor source(open(input.empty() ? "/dev/null" : input.c_str(), O_RDONLY));
  if (!source.is_open())
    throw Error({input}, "the program's input cannot be read: " + last_system_error(),
                "check `stdin`");
  std::fflush(nullptr);
  fcntl(output_.number(), F_SETFL, O_APPEND);
  for (int number = 0; number < std::ssize(saved_); ++number) {
    saved_[number] = moved_away(number);
    dup2((number == STDIN_FILENO ? source : output_).number(), number);
  }
  if (std::FILE* const moved =
          fdopen(fcntl(saved_[STDERR_FILENO].number(), F_DUPFD_CLOEXEC, first_own), "w")) {
    std::setvbuf(moved, nullptr, _IONBF, 0);
    stderr = moved;
  }
}

Streams::~Streams() {
  drain();
  if (stderr != errors_) std::fclose(std::exchange(stderr, errors_));
  for (int number = 0; number < std::ssize(saved_); ++number) dup2(saved_[number].number(), number);
}

void Streams::drain() {
  const long size = size_of(output_);
  std::array<char, 4096> piece{};
  while (show_ && shown_ < size) {
    const long count = pread(output_.number(), piece.data(), piece.size(), shown_);
    if (count <= 0) break;
    saved_[STDERR_FILENO].write_all({piece.data(), static_cast<std::size_t>(count)});
    shown_ += count;
  }
  if (size - forgotten_ < 16 * kept_bytes) return;
  forgotten_ = size - kept_bytes;
  fallocate(output_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, forgotten_);
}

std::string Streams::tail() {
  const long size = size_of(output_);
  std::string text(std::min(size, kept_bytes), '\0');
  static_cast<void>(pread(output_.number(), text.data(), text.size(), size - std::ssize(text)));
  if (size > kept_bytes)
    text.erase(text.begin(),
               std::ranges::find_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
  return text;
}

}  // namespace loopcast::executing
