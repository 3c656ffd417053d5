// Compares TickRate with 128-bit arithmetic, which cannot overflow here.

#include "../../native/tick_rate.h"

#include <initializer_list>

#include "../native/check.h"

namespace {

using frame_pacer::Nanos;
using frame_pacer::TickRate;
using Wide = unsigned __int128;

constexpr uint64_t kSecond = 1'000'000'000;
constexpr uint64_t kYear = kSecond * 86'400 * 365;

void CheckAround(uint64_t nanos, uint64_t ticks, uint64_t uptime) {
  const TickRate rate(nanos, ticks);
  const auto first = static_cast<uint64_t>(Wide{uptime} * ticks / nanos);
  for (uint64_t step = 0; step < 200; ++step) {
    const uint64_t count = first + step;
    CHECK(rate.ToNanos(count) == static_cast<Nanos>(Wide{count} * nanos / ticks));

    const auto time = static_cast<Nanos>(uptime + step);
    const uint64_t due = rate.ToTicks(time);
    CHECK(rate.ToNanos(due) >= time);
    CHECK(due == 0 || rate.ToNanos(due - 1) < time);
  }
}

// The moments just before a whole second have the largest remainders.
void CheckForACentury(uint64_t nanos, uint64_t ticks) {
  CheckAround(nanos, ticks, 0);
  for (uint64_t uptime = kSecond; uptime < 100 * kYear; uptime += uptime / 8 + kSecond) {
    CheckAround(nanos, ticks, uptime);
    CheckAround(nanos, ticks, uptime / kSecond * kSecond - 100);
  }
  CheckAround(nanos, ticks, 100 * kYear);
}

// The usual 10 MHz, the ACPI timer, the HPET, two Arm counters, a TSC / 1024, and two raw TSCs.
void WindowsFrequencies() {
  for (const uint64_t hertz : {10'000'000ULL, 3'579'545ULL, 14'318'180ULL, 19'200'000ULL,
                               24'000'000ULL, 2'929'687ULL, 2'999'999'929ULL, 5'700'000'001ULL}) {
    CheckForACentury(kSecond, hertz);
  }
}

// Intel, Apple silicon, and one that is not in lowest terms.
void MachTimebases() {
  CheckForACentury(1, 1);
  CheckForACentury(125, 3);
  CheckForACentury(4'000'000'000, 96'000'000);
}

void PastTimesAreTickZero() {
  CHECK(TickRate(125, 3).ToTicks(-1) == 0);
  CHECK(TickRate(125, 3).ToTicks(INT64_MIN) == 0);
}

}  // namespace

int main() {
  RUN(WindowsFrequencies);
  RUN(MachTimebases);
  RUN(PastTimesAreTickZero);
}
