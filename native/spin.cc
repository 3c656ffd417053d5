#include "spin.h"

#include "cpu.h"

namespace frame_pacer {
namespace {

struct Hardware {
  static Nanos Now() { return platform::Now(); }
  static uint64_t Ticks() { return cpu::Ticks(); }
  static void Pause() { cpu::Pause(); }
};

// The clock is read outside the counter, so an interruption can only lower the estimate. That is
// the safe side: stretches get shorter.
double Calibrate() {
  constexpr Nanos kSpan = 100'000;
  constexpr double kMostTicksPerNs = 20;
  if (!cpu::HasInvariantCounter()) return 0;
  const Nanos start = platform::Now();
  const uint64_t start_ticks = cpu::Ticks();
  while (platform::Now() - start < kSpan) cpu::Pause();
  const auto ticks = static_cast<double>(cpu::Ticks() - start_ticks);
  const double ticks_per_ns = ticks / static_cast<double>(platform::Now() - start);
  return ticks_per_ns < kMostTicksPerNs ? ticks_per_ns : 0;
}

double TicksPerNs() {
  static const double ticks_per_ns = Calibrate();
  return ticks_per_ns;
}

}  // namespace

Nanos SpinUntil(Nanos deadline) {
  Hardware hardware;
  return SpinOn(hardware, deadline, TicksPerNs());
}

const char* SpinSourceName() { return TicksPerNs() > 0 ? "rdtsc" : "clock"; }

}  // namespace frame_pacer
