// How the code that the LLVM pass puts into a program talks to the simulator.
//
// Each function counts in a frame, which stands for one chain of calls. Each loop and function
// takes its work off a budget. While the budget is below 0, probes write records for the simulator,
// and call `__loopcast_tick` once the records fill their buffer or the budget is below its floor.
// So with a floor of 0 a program only counts, and with a budget that starts below 0 it is traced.
// Innermost loops have a copy without probes, which runs while the budget is above 0.
#pragma once

#include <cstdint>

namespace loopcast::probes {

struct Control {
  std::int64_t budget;
  std::int64_t floor;
  std::uint64_t* link;    ///< Of the last call.
  std::uint64_t* cursor;  ///< Where the next record goes.
  std::uint64_t* full;    ///< There is room for one more record beyond this.
  std::int64_t polled;    ///< Not 0 once a thread has waited for a variable to change.
};

/// An instruction can name an address below 2^31, and so needs no register to reach it.
inline constexpr std::uint64_t control_address = 0x7000'0000;
/// The program's code and data start here, and all else that it allocates follows.
inline constexpr std::uint64_t image_address = 0x2000'0040'0000;

/// A frame has these words, and then its counters and the links of its calls.
enum FrameWord : int {
  FrameKey,  ///< `function_key`, if the simulator knows that the frame is in use in this turn.
  FrameNumber,
  FrameWords,
};

enum LinkWord : int {
  LinkFrame,   ///< The frame of the function that it called last.
  LinkName,    ///< The number of its own frame, above 32 bits for that of its `Call`.
  LinkCallee,  ///< A function that it need not time on the host.
  LinkWords,
};

constexpr std::uint64_t function_key(std::uint32_t unit, std::uint32_t function) {
  return std::uint64_t{unit} << 32 | (function + 1);
}

/// A record starts with the number of its probe, above so many bits for the address of its frame.
inline constexpr int frame_bits = 47;
inline constexpr int most_probes = 1 << (64 - frame_bits);
/// In one record.
inline constexpr int most_words = 1024;

/// The environment variable that holds `PassOptions`.
inline constexpr const char* options_variable = "LOOPCAST_PASS";
/// Where a program built by the compiler wrappers keeps its units, and how it was linked.
inline constexpr const char* units_section = "loopcast_units";
inline constexpr const char* link_section = "loopcast_link";

}  // namespace loopcast::probes
