#include <utility>

#include "timer.h"

namespace frame_pacer::platform {
namespace {

class EventAlarm final : public Alarm {
 public:
  explicit EventAlarm(Handle event) : event_(std::move(event)) {}

  void WaitUntil(Nanos deadline) override {
    if (deadline == kNever) {
      WaitForSingleObject(event_.get(), INFINITE);
    } else {
      timer_.WaitUntil(deadline, event_.get());
    }
  }

  void Interrupt() override { SetEvent(event_.get()); }

 private:
  const Handle event_;  // It resets itself as it ends a wait.
  Timer timer_;
};

}  // namespace

std::unique_ptr<Alarm> MakeAlarm() {
  Handle event(CreateEventW(nullptr, FALSE, FALSE, nullptr));
  if (!event) return nullptr;
  return std::make_unique<EventAlarm>(std::move(event));
}

}  // namespace frame_pacer::platform
