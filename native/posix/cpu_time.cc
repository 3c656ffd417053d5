#include "timespec.h"

namespace frame_pacer::platform {
namespace {

Nanos Read(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return FromTimespec(time);
}

}  // namespace

Nanos ThreadCpuTime() { return Read(CLOCK_THREAD_CPUTIME_ID); }
Nanos ProcessCpuTime() { return Read(CLOCK_PROCESS_CPUTIME_ID); }

}  // namespace frame_pacer::platform
