#include <algorithm>

#include "timer.h"

namespace frame_pacer::platform {
namespace {

// Nothing can interrupt the stand-in for a failed kqueue, so it waits no longer than this.
constexpr Nanos kPollInterval = 1'000'000;

class KqueueAlarm final : public Alarm {
 public:
  // EV_CLEAR resets the event as it ends a wait.
  bool Open() const { return timer_.Change(EVFILT_USER, EV_ADD | EV_CLEAR, 0); }

  void WaitUntil(Nanos deadline) override {
    if (!timer_.WaitUntil(deadline)) MachWaitUntil(std::min(deadline, Now() + kPollInterval));
  }

  void Interrupt() override { timer_.Change(EVFILT_USER, 0, NOTE_TRIGGER); }

 private:
  Timer timer_;
};

}  // namespace

std::unique_ptr<Alarm> MakeAlarm() {
  auto alarm = std::make_unique<KqueueAlarm>();
  if (!alarm->Open()) return nullptr;
  return alarm;
}

}  // namespace frame_pacer::platform
