#include "common/text_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <uniconv.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "common/file_descriptor.hpp"
#include "common/limits.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

std::string remedy_for_unopened(const fs::path& path) {
  std::vector<std::string> neighbours;
  std::error_code failure;
  for (fs::directory_iterator entry(path.has_parent_path() ? path.parent_path() : ".", failure);
       !failure && entry != fs::directory_iterator() && neighbours.size() < 1000;
       entry.increment(failure))
    if (entry->path().extension() == path.extension()) neighbours.push_back(entry->path().stem());
  const auto nearest = nearest_name(path.stem().string(), {neighbours.begin(), neighbours.end()});
  if (!nearest || *nearest == path.stem()) return "check the path, and that you may read the file";
  return fmt::format("did you mean '{}{}'?", (path.parent_path() / *nearest).string(),
                     path.extension().string());
}

Error unreadable(const std::string& path, const Location& named_at) {
  const std::string cause = fmt::format("cannot read {}: {}", in_quotes(path), last_system_error());
  return {named_at, cause, remedy_for_unopened(path)};
}

/// Holds back Ctrl-C and the like while a temporary file exists.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_;
};

}  // namespace

std::string decode_text(const std::string& bytes, const std::string& file) {
  // The libraries go by the byte-order mark. Without one, what is not UTF-8 is Latin-1.
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_bytes = 0;
  const char* const marked = ucnv_detectUnicodeSignature(
      bytes.data(), std::min<int>(bytes.size(), 4), &mark_bytes, &status);
  // The string's final zero goes along, since a last letter that could begin a longer one is lost.
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> decoded(
      u8_conv_from_encoding(marked != nullptr ? marked : "autodetect_utf8", iconveh_error,
                            bytes.c_str() + mark_bytes, bytes.size() - mark_bytes + 1, nullptr,
                            nullptr, &size),
      std::free);
  std::string text(decoded.get(), decoded.get() + size);
  if (text.ends_with('\0')) text.pop_back();
  if (!decoded || text.find('\0') != std::string::npos)
    throw Error({file}, "this is not a text file, or not one in an encoding that can be told",
                "save it as UTF-8, not UTF-16; unpack a compressed file, and export a spreadsheet "
                "as CSV");
  unify_line_ends(text);
  return text;
}

std::string read_text_file(const std::string& path, const Location& named_at) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) throw unreadable(path, named_at);

  const std::uint64_t limit = limits::file_size.value();
  std::string bytes;
  while (std::max<std::uint64_t>(status.st_size, bytes.size()) <= limit) {
    const long size = file.read_some(bytes);
    if (size < 0) throw unreadable(path, named_at);
    // No text has so many zero bytes in a row, so there is no need to read on.
    const bool binary = bytes.find("\0\0\0\0\0\0\0\0"sv, bytes.size() - size) != std::string::npos;
    if (size == 0 || binary) return decode_text(bytes, path);
  }
  throw limits::file_size.passed({path}, "the file", "check that it is the right one");
}

std::string read_file(const std::string& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  for (long size = 1; size != 0;) {
    size = file.read_some(bytes);
    if (size < 0) throw unreadable(path, {});
  }
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  const auto unwritable = [&] {
    return Error({}, fmt::format("cannot write {}: {}", in_quotes(path), last_system_error()),
                 "name a file in a folder that exists, has room, and that you may write to");
  };
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if ((exists && !S_ISREG(status.st_mode)) || path == "/dev/stdout" || path == "/dev/stderr") {
    const FileDescriptor device(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!device.is_open() || !device.write_all(bytes)) throw unwritable();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) throw unwritable();

  std::error_code failure;
  fs::path target = fs::canonical(path, failure);
  if (failure) target = path;
  std::string temporary = target.parent_path() / ".loopcast-XXXXXX";
  const mode_t mask = umask(0);
  umask(mask);

  const SignalsHeld held;
  FileDescriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file.is_open()) throw unwritable();
  fchmod(file.number(), exists ? status.st_mode & 0777 : 0666 & ~mask);
  if (file.write_all(bytes) && file.close() && rename(temporary.c_str(), target.c_str()) == 0)
    return;
  const int reason = errno;
  unlink(temporary.c_str());
  errno = reason;
  throw unwritable();
}

}  // namespace loopcast
