#pragma once

#include <cstdint>
#include <numeric>

#include "platform.h"

namespace frame_pacer {

// Converts between a counter and nanoseconds, exactly. The obvious `ticks * 1e9 / frequency`
// overflows after half an hour at 10 MHz, and a double loses nanoseconds after 104 days.
class TickRate {
 public:
  // `ticks` of the counter take `nanos`. Their product, in lowest terms, must fit in 63 bits.
  constexpr TickRate(uint64_t nanos, uint64_t ticks)
      : nanos_(nanos / std::gcd(nanos, ticks)), ticks_(ticks / std::gcd(nanos, ticks)) {}

  // Rounds down, so that a clock never claims an instant that has not come.
  constexpr Nanos ToNanos(uint64_t ticks) const {
    return static_cast<Nanos>(ticks / ticks_ * nanos_ + ticks % ticks_ * nanos_ / ticks_);
  }

  // The first count at which ToNanos has reached `time`.
  constexpr uint64_t ToTicks(Nanos time) const {
    const uint64_t nanos = time > 0 ? static_cast<uint64_t>(time) : 0;
    return nanos / nanos_ * ticks_ + (nanos % nanos_ * ticks_ + nanos_ - 1) / nanos_;
  }

 private:
  uint64_t nanos_;
  uint64_t ticks_;
};

}  // namespace frame_pacer
