#pragma once

#include <mach/mach_time.h>

#include "../tick_rate.h"

namespace frame_pacer::platform {

// A tick of mach time is 1 ns on Intel, and 125/3 ns on Apple silicon.
inline const TickRate& Timebase() {
  static const TickRate rate = [] {
    mach_timebase_info_data_t info{1, 1};
    mach_timebase_info(&info);
    return TickRate(info.numer, info.denom);
  }();
  return rate;
}

}  // namespace frame_pacer::platform
