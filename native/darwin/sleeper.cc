#include "timer.h"

namespace frame_pacer::platform {
namespace {

class KqueueSleeper final : public Sleeper {
 public:
  void SleepUntil(Nanos deadline) override {
    works_ = timer_.WaitUntil(deadline);
    if (!works_) MachWaitUntil(deadline);
  }

  const char* Name() const override { return works_ ? "kqueue" : "mach_wait_until"; }

  Nanos Resolution() const override { return Timebase().ToNanos(1); }

 private:
  Timer timer_;
  bool works_ = timer_.ready();
};

}  // namespace

std::unique_ptr<Sleeper> MakeSleeper() { return std::make_unique<KqueueSleeper>(); }

// Each timer is marked critical by itself.
void SharpenTimers() {}

}  // namespace frame_pacer::platform
