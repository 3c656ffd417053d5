#pragma once

#include <algorithm>
#include <cstdint>

#include "platform.h"

namespace frame_pacer {

// Burns the CPU until the clock has reached `deadline`, and returns that reading.
Nanos SpinUntil(Nanos deadline);

// "rdtsc" or "clock".
const char* SpinSourceName();

// The spin itself, over any `Source` with Now(), Ticks() and Pause(), so that a test can lie to it.
//
// The cycle counter is cheaper to read than the clock, but cores can disagree about it. So it
// times only short stretches, each rebased on the clock, and the clock alone ends the spin.
// `ticks_per_ns` is 0 where there is no counter to use.
template <typename Source>
Nanos SpinOn(Source& source, Nanos deadline, double ticks_per_ns) {
  constexpr Nanos kLongestStretch = 20'000;
  constexpr Nanos kClockOnly = 500;
  // A pause takes longer than this. Counting them ends a stretch whose counter has stopped.
  constexpr Nanos kShortestPause = 2;

  for (;;) {
    const Nanos now = source.Now();
    const Nanos left = deadline - now;
    if (left <= 0) return now;
    source.Pause();
    if (ticks_per_ns == 0 || left < kClockOnly) continue;
    const Nanos stretch = std::min(left / 2, kLongestStretch);
    const auto ticks = static_cast<uint64_t>(static_cast<double>(stretch) * ticks_per_ns);
    const uint64_t start = source.Ticks();
    // The difference is unsigned, so a jump in either direction ends the stretch.
    for (Nanos pauses = stretch / kShortestPause; pauses > 0 && source.Ticks() - start < ticks;
         --pauses) {
      source.Pause();
    }
  }
}

}  // namespace frame_pacer
