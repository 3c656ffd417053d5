#include "timebase.h"

namespace frame_pacer::platform {

// mach_absolute_time stops in a suspend, and would fall behind libuv's clock with each one.
Nanos Now() { return Timebase().ToNanos(mach_continuous_time()); }

const char* ClockName() { return "mach_continuous_time"; }

}  // namespace frame_pacer::platform
