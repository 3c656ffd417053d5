#pragma once

#include <cerrno>

#include "timespec.h"

namespace frame_pacer::platform {

class NanosleepSleeper : public Sleeper {
 public:
  void SleepUntil(Nanos deadline) override {
    const timespec time = ToTimespec(deadline);
    // It returns its error rather than setting errno. Any handled signal, or a profiler, is EINTR.
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr) == EINTR) {
    }
  }

  const char* Name() const override { return "clock_nanosleep"; }

  Nanos Resolution() const override {
    timespec resolution{};
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return FromTimespec(resolution);
  }
};

}  // namespace frame_pacer::platform
