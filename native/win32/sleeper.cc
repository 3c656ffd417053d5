#include "timer.h"

namespace frame_pacer::platform {
namespace {

class TimerSleeper final : public Sleeper {
 public:
  void SleepUntil(Nanos deadline) override { timer_.WaitUntil(deadline); }
  const char* Name() const override { return timer_.Name(); }
  Nanos Resolution() const override { return timer_.Resolution(); }

 private:
  Timer timer_;
};

}  // namespace

std::unique_ptr<Sleeper> MakeSleeper() { return std::make_unique<TimerSleeper>(); }

// The resolution belongs to the process, and each wait holds it.
void SharpenTimers() {}

}  // namespace frame_pacer::platform
