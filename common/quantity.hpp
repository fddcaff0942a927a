// The one parser of numbers with units, and the printing of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/error.hpp"

namespace loopcast {

/// The whole text as a finite number, such as 2.5, 1e6 or 1_000, whatever the locale.
std::optional<double> parse_number(std::string_view text);
/// The whole text as a whole number, exact over all 64 bits. 1e6 and 0x40 count.
std::optional<std::int64_t> parse_integer(std::string_view text);

// Each of these throws an Error at `where` for a missing or wrong unit, or a negative value.

/// Bytes. K, KB, kB and KiB all mean 1024, and so on up to T. A bare number is bytes.
std::uint64_t parse_size(std::string_view text, const Location& where);
/// Seconds, from ps, ns, us, ms, s, min or h; also from `cycles`, given a clock.
double parse_time(std::string_view text, const Location& where, double clock_hz = 0);
/// Bytes a second. Prefixes are decimal unless written as in GiB/s, and `b` is a bit. Also from
/// `B/cycle`, given a clock.
double parse_rate(std::string_view text, const Location& where, double clock_hz = 0);
/// Hertz.
double parse_frequency(std::string_view text, const Location& where);

// For people: rounded to `digits` significant digits, in the unit that suits the value. All but
// `format_count` give text that the parsers above take.

std::string format_number(double value, int digits = 3);           ///< 0.125, 12.5, 1250
std::string format_time(double seconds, int digits = 3);           ///< 1.25 ms
std::string format_size(std::uint64_t bytes, int digits = 3);      ///< 27.5 MiB
std::string format_rate(double bytes_per_second, int digits = 3);  ///< 14.3 GB/s
std::string format_frequency(double hertz, int digits = 3);        ///< 2.4 GHz
std::string format_count(double count, int digits = 3);            ///< 950, 12.5 k, 1.07 G

/// In the largest unit that loses nothing: 27.5 MiB, 1000 B.
std::string format_exact_size(std::uint64_t bytes);

}  // namespace loopcast
