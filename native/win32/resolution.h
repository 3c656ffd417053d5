// Windows ticks every 15.625 ms unless a process asks for better, which costs power.

#pragma once

#include "../platform.h"

namespace frame_pacer::platform {

// While one of these exists on any thread, the process asks for a 1 ms tick. The request outlasts
// the last one by a few tenths of a second, so that a loop keeps it from one frame to the next.
class ResolutionHold {
 public:
  ResolutionHold();
  ~ResolutionHold();
  ResolutionHold(const ResolutionHold&) = delete;
  ResolutionHold& operator=(const ResolutionHold&) = delete;

  // The tick that Windows grants to a hold.
  static Nanos Granted();
};

}  // namespace frame_pacer::platform
