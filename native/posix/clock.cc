#include "timespec.h"

namespace frame_pacer::platform {

Nanos Now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return FromTimespec(time);
}

const char* ClockName() { return "CLOCK_MONOTONIC"; }

}  // namespace frame_pacer::platform
