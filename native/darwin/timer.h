#pragma once

#include <sys/event.h>
#include <unistd.h>

#include <cerrno>

#include "timebase.h"

namespace frame_pacer::platform {

// A kqueue with a critical timer, the one kind that macOS does not delay to save power.
class Timer {
 public:
  Timer() = default;
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  ~Timer() {
    if (queue_ >= 0) close(queue_);
  }

  // Returns at `deadline`, on any other event, or on a signal. False if it could not wait.
  bool WaitUntil(Nanos deadline) const {
    // Together, these flags make `data` an instant of mach_continuous_time.
    constexpr uint32_t kWhen = NOTE_ABSOLUTE | NOTE_MACHTIME | NOTE_MACH_CONTINUOUS_TIME;
    if (deadline != kNever && !Change(EVFILT_TIMER, EV_ADD | EV_ONESHOT, kWhen | NOTE_CRITICAL,
                                      static_cast<int64_t>(Timebase().ToTicks(deadline)))) {
      return false;
    }
    kevent64_s event{};
    return kevent64(queue_, nullptr, 0, &event, 1, 0, nullptr) >= 0 || errno == EINTR;
  }

  // Adds or updates this queue's one event of a kind. Any thread may call it.
  bool Change(int16_t filter, uint16_t flags, uint32_t filter_flags, int64_t data = 0) const {
    kevent64_s change{};
    change.filter = filter;
    change.flags = flags;
    change.fflags = filter_flags;
    change.data = data;
    return kevent64(queue_, &change, 1, nullptr, 0, 0, nullptr) == 0;
  }

  bool ready() const { return queue_ >= 0; }

 private:
  const int queue_ = kqueue();  // Children never inherit a kqueue.
};

// For when the kqueue fails. This call counts the other mach clock, so only the distance carries.
inline void MachWaitUntil(Nanos deadline) {
  mach_wait_until(mach_absolute_time() + Timebase().ToTicks(deadline - Now()));
}

}  // namespace frame_pacer::platform
