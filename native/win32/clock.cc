#include "api.h"

namespace frame_pacer::platform {
namespace {

// The frequency is fixed at boot. Neither this call nor the counter's can fail since Windows XP.
TickRate ReadRate() {
  LARGE_INTEGER frequency;
  QueryPerformanceFrequency(&frequency);
  return {1'000'000'000, static_cast<uint64_t>(frequency.QuadPart)};
}

}  // namespace

Nanos Now() {
  static const TickRate rate = ReadRate();
  LARGE_INTEGER counter;
  QueryPerformanceCounter(&counter);
  return rate.ToNanos(static_cast<uint64_t>(counter.QuadPart));
}

const char* ClockName() { return "QueryPerformanceCounter"; }

}  // namespace frame_pacer::platform
