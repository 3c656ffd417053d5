// The spin on a simulated processor whose cycle counter lies. It must end, and not early.

#include "../../native/spin.h"

#include <functional>
#include <random>
#include <utility>

#include "check.h"

namespace frame_pacer {
namespace {

constexpr double kTicksPerNs = 3;
constexpr Nanos kSpin = 200'000;
constexpr Nanos kPause = 40;
// A spin that looks at the clock when it should is late by the last pause alone.
constexpr Nanos kOnTime = kPause;
// A counter that stands still is waited for by counting pauses, which takes longer.
constexpr Nanos kBounded = 500'000;

using Counter = std::function<uint64_t(Nanos)>;

// Time passes only in a pause.
class Processor {
 public:
  explicit Processor(Counter counter) : counter_(std::move(counter)) {}

  Nanos Now() {
    ++clock_reads_;
    return now_;
  }
  uint64_t Ticks() const { return counter_(now_); }
  void Pause() {
    now_ += kPause;
    CHECK(now_ < kSpin * 100);
  }
  int clock_reads() const { return clock_reads_; }

 private:
  Counter counter_;
  Nanos now_ = 0;
  int clock_reads_ = 0;
};

uint64_t Honest(Nanos now) { return static_cast<uint64_t>(static_cast<double>(now) * kTicksPerNs); }

void ExpectEndWithin(Nanos most_late, const Counter& counter, double ticks_per_ns = kTicksPerNs) {
  Processor processor(counter);
  SpinOn(processor, kSpin, ticks_per_ns);
  const Nanos late = processor.Now() - kSpin;
  CHECK(late >= 0);
  CHECK(late <= most_late);
}

// Tries the fault at moments all through the spin.
void ExpectEndAfterFault(Nanos most_late,
                         const std::function<uint64_t(Nanos, Nanos)>& after_fault) {
  for (Nanos fault = 0; fault <= kSpin; fault += 997) {
    ExpectEndWithin(most_late,
                    [&](Nanos now) { return now < fault ? Honest(now) : after_fault(now, fault); });
  }
}

void AnHonestCounterSavesClockReads() {
  Processor processor(Honest);
  SpinOn(processor, kSpin, kTicksPerNs);
  CHECK(processor.clock_reads() < kSpin / kPause / 50);
  ExpectEndWithin(kOnTime, Honest);
}

void CounterJumpsForward() {
  for (int bits = 0; bits < 64; bits += 7) {
    ExpectEndAfterFault(kOnTime, [&](Nanos now, Nanos) { return Honest(now) + (1ULL << bits); });
  }
}

void CounterJumpsBack() {
  for (int bits = 0; bits < 64; bits += 7) {
    ExpectEndAfterFault(kOnTime, [&](Nanos now, Nanos) { return Honest(now) - (1ULL << bits); });
  }
}

void CounterWrapsAround() {
  ExpectEndWithin(kOnTime, [](Nanos now) { return Honest(now) - Honest(kSpin / 2); });
}

void CounterStops() {
  ExpectEndAfterFault(kBounded, [](Nanos, Nanos fault) { return Honest(fault); });
}

void CounterIsNoise() {
  std::mt19937_64 random(1);
  ExpectEndAfterFault(kOnTime, [&](Nanos, Nanos) { return random(); });
}

void CalibrationIsWrong() {
  ExpectEndWithin(kOnTime, Honest, kTicksPerNs / 100);
  ExpectEndWithin(kBounded, Honest, kTicksPerNs * 100);
}

void AnUnusableCounterIsNeverRead() {
  const auto forbidden = [](Nanos) {
    CHECK(false);
    return uint64_t{0};
  };
  ExpectEndWithin(kOnTime, forbidden, 0);
}

}  // namespace
}  // namespace frame_pacer

int main() {
  using namespace frame_pacer;
  RUN(AnHonestCounterSavesClockReads);
  RUN(CounterJumpsForward);
  RUN(CounterJumpsBack);
  RUN(CounterWrapsAround);
  RUN(CounterStops);
  RUN(CounterIsNoise);
  RUN(CalibrationIsWrong);
  RUN(AnUnusableCounterIsNeverRead);
}
