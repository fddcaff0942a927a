#include "studies/experiment/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <filesystem>

#include "common/digest.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A line is CHECKSUM KEY TEXT.
constexpr std::size_t checksum_size = 16;

std::string checksum(std::string_view record) { return digest_of(record).substr(0, checksum_size); }

}  // namespace

Journal::Journal() : path_("memory"), file_(memfd_create("results", MFD_CLOEXEC)) {}

Journal::Journal(const std::string& output, bool read_only) : path_(path_for(output)) {
  const int access = read_only ? O_RDONLY : O_RDWR | O_CREAT;
  file_ = FileDescriptor(open(path_.c_str(), access | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (read_only && !file_.is_open()) return;
  if (!file_.is_open()) {
    throw Error({}, fmt::format("cannot open {}: {}", in_quotes(path_), last_system_error()),
                "give -o a file in a folder that has room and that you may write to");
  }
  if (!read_only) lock();
  load();
}

std::string Journal::path_for(const std::string& output) {
  const fs::path path = output;
  return path.parent_path() / ("." + path.filename().string() + ".journal");
}

/// A record lock is not inherited by the points' processes, and ends with its holder. It is waited
/// for briefly, since a sweep that was just killed may not be gone yet.
void Journal::lock() const {
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  for (int tries = 0; fcntl(file_.number(), F_SETLK, &whole) != 0; ++tries) {
    if (errno != EACCES && errno != EAGAIN) return;  // The file system has no locks.
    if (tries == 300) {
      throw Error({path_}, "another loopcast is writing these results",
                  "wait for it, or give each run a file of its own");
    }
    usleep(10'000);
  }
}

void Journal::load() {
  std::string pending;
  while (file_.read_some(pending) > 0) {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = pending.find('\n', start)) != std::string::npos;
         start = end + 1) {
      add_line(std::string_view(pending).substr(start, end - start));
    }
    pending.erase(0, start);
  }
}

void Journal::add_line(std::string_view line) {
  const std::size_t gap = line.find(' ', checksum_size + 1);
  if (gap != std::string_view::npos && line.starts_with(checksum(line.substr(checksum_size + 1)))) {
    const std::string key(line.substr(checksum_size + 1, gap - checksum_size - 1));
    places_[key] = {size_ + gap + 1, line.size() - gap - 1};
  }
  size_ += line.size() + 1;
}

std::optional<Journal::Place> Journal::find(const std::string& key) const {
  const auto found = places_.find(key);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::string Journal::read(Place place) const {
  std::string text(place.size, '\0');
  if (pread(file_.number(), text.data(), text.size(), static_cast<off_t>(place.offset)) !=
      std::ssize(text)) {
    throw Error({path_}, "a saved point can no longer be read", "run the same command again");
  }
  return text;
}

std::string Journal::value(const std::string& key) const {
  const std::optional<Place> place = find(key);
  return place ? read(*place) : "";
}

Journal::Place Journal::append(const std::string& key, std::string_view text) {
  assert(key.find(' ') == key.npos && text.find('\n') == text.npos);
  const std::string record = key + ' ' + std::string(text);
  const std::string line = checksum(record) + ' ' + record + '\n';
  // This writes over what is left of a line that was cut short.
  bool saved =
      lseek(file_.number(), static_cast<off_t>(size_), SEEK_SET) >= 0 && file_.write_all(line);
  if (const auto now = std::chrono::steady_clock::now(); saved && now - synced_ > 1s) {
    saved = fdatasync(file_.number()) == 0 || errno == EINVAL;
    synced_ = std::chrono::steady_clock::now();
  }
  if (!saved) {
    throw Error({},
                fmt::format("cannot save a point in {}: {}", in_quotes(path_), last_system_error()),
                "make room, and run the same command again to resume");
  }
  size_ += line.size();
  return places_[key] = {size_ - 1 - text.size(), text.size()};
}

void Journal::clear() {
  places_.clear();
  if (ftruncate(file_.number(), 0) == 0) size_ = 0;
}

}  // namespace loopcast
