#pragma once

#include <memory>

#include "../../native/platform.h"
#include "check.h"

namespace frame_pacer {

// Plays every series of four requests by two copies of the addon, which then both go back to
// kNormal, in either order. `prepare` runs before each series, and `verify` after it.
template <typename Prepare, typename Verify>
void ForEveryOrderOfTwoCopies(Prepare prepare, Verify verify) {
  constexpr int kRequests = 6;  // Two copies, and three levels.
  constexpr int kSeries = kRequests * kRequests * kRequests * kRequests;
  for (int series = 0; series < kSeries; ++series) {
    for (int first = 0; first < 2; ++first) {
      prepare();
      const std::unique_ptr<platform::ThreadPriority> copies[] = {platform::MakeThreadPriority(),
                                                                  platform::MakeThreadPriority()};
      for (int place = 1; place < kSeries; place *= kRequests) {
        const int request = series / place % kRequests;
        copies[request % 2]->Set(static_cast<Priority>(request / 2));
      }
      CHECK(copies[first]->Set(Priority::kNormal).applied);
      CHECK(copies[1 - first]->Set(Priority::kNormal).applied);
      verify();
    }
  }
}

}  // namespace frame_pacer
