// Reads text files however they were saved, and writes files whole or not at all.
#pragma once

#include <string>
#include <string_view>

#include "common/error.hpp"

namespace loopcast {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";  ///< Of UTF-8.

/// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, Latin-1, or UTF-16 with its mark,
/// with any line ends. Throws at `file` if the bytes are not text.
std::string decode_text(const std::string& bytes, const std::string& file);

/// A file's text, as `decode_text` gives it. `named_at` is blamed if it cannot be opened.
std::string read_text_file(const std::string& path, const Location& named_at = {});

/// A file's bytes as they are, however many.
std::string read_file(const std::string& path);

/// Replaces the file atomically, keeping its permissions and following a symbolic link. A device
/// or a pipe, such as /dev/stdout, is simply written to.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace loopcast
