// Linux lets a thread's timers run late by its "timer slack", 50 µs unless told otherwise.

#include <sys/prctl.h>

#include "../posix/nanosleep_sleeper.h"

namespace frame_pacer::platform {
namespace {

// In nanoseconds. 0 would mean "the default".
constexpr unsigned long kLeastSlack = 1;

void SetSlack(unsigned long slack) { prctl(PR_SET_TIMERSLACK, slack, 0UL, 0UL, 0UL); }

class SlacklessSleeper final : public NanosleepSleeper {
 public:
  // The thread is the host's, and its children would inherit the slack, so it is put back.
  void SleepUntil(Nanos deadline) override {
    const int slack = prctl(PR_GET_TIMERSLACK, 0UL, 0UL, 0UL, 0UL);
    const bool lower = slack > static_cast<int>(kLeastSlack);
    if (lower) SetSlack(kLeastSlack);
    NanosleepSleeper::SleepUntil(deadline);
    if (lower) SetSlack(static_cast<unsigned long>(slack));
  }
};

}  // namespace

std::unique_ptr<Sleeper> MakeSleeper() { return std::make_unique<SlacklessSleeper>(); }

void SharpenTimers() { SetSlack(kLeastSlack); }

}  // namespace frame_pacer::platform
