#pragma once

#include <algorithm>
#include <ctime>

#include "../platform.h"

namespace frame_pacer::platform {

constexpr Nanos kNsPerSecond = 1'000'000'000;

inline Nanos FromTimespec(const timespec& time) {
  return time.tv_sec * kNsPerSecond + time.tv_nsec;
}

// Never zero or less: a negative time is an error to the OS, and zero disarms a timerfd.
inline timespec ToTimespec(Nanos time) {
  const Nanos positive = std::max<Nanos>(time, 1);
  timespec result{};
  result.tv_sec = static_cast<time_t>(positive / kNsPerSecond);
  result.tv_nsec = static_cast<long>(positive % kNsPerSecond);
  return result;
}

}  // namespace frame_pacer::platform
