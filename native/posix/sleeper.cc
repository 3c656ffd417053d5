#include "nanosleep_sleeper.h"

namespace frame_pacer::platform {

std::unique_ptr<Sleeper> MakeSleeper() { return std::make_unique<NanosleepSleeper>(); }

// POSIX has no setting for this.
void SharpenTimers() {}

}  // namespace frame_pacer::platform
