#pragma once

#include <algorithm>
#include <string_view>

#include "api.h"
#include "resolution.h"

namespace frame_pacer::platform {

// The best timer that Windows will give: a high-resolution one, a plain one, or else a timeout.
class Timer {
 public:
  Timer() {
    if (!PlainIsForced()) timer_ = Create(kHighResolution);
    high_resolution_ = timer_ != nullptr;
    if (!timer_) timer_ = Create(0);
  }

  // Returns at about `deadline`, or once `event` is set, if there is one. A long wait returns
  // early, so that the fine tick, which costs power, is held only for the last stretch.
  void WaitUntil(Nanos deadline, HANDLE event = nullptr) {
    const Nanos now = Now();
    if (deadline <= now) return;
    if (deadline - now > 2 * kLastStretch) return WaitFor(deadline - now - kLastStretch, event);
    const ResolutionHold hold;
    WaitFor(deadline - Now(), event);
  }

  const char* Name() const {
    if (!timer_) return "Sleep";
    return high_resolution_ ? "high-resolution waitable timer" : "waitable timer";
  }

  // A high-resolution timer does not wait for the tick. It has one of its own, which Windows does
  // not report and which others have measured at about 0.5 ms, so this is an upper bound.
  Nanos Resolution() const { return high_resolution_ ? kNsPerMs : ResolutionHold::Granted(); }

 private:
  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which fails before Windows 10 1803.
  static constexpr DWORD kHighResolution = 0x2;
  // A relative timer stands still in a suspend while the clock runs on. This bounds the delay.
  static constexpr Nanos kLongestWait = 1000 * kNsPerMs;
  // Two coarse ticks: one by which the wait before it may overshoot, and one for the fine tick to
  // take effect. A wait of up to twice this is not worth a second wake, and is made in one piece.
  static constexpr Nanos kLastStretch = 32 * kNsPerMs;

  void WaitFor(Nanos span, HANDLE event) {
    const Nanos left = std::clamp<Nanos>(span, 1, kLongestWait);
    // A positive time would follow the wall clock. A negative one is relative.
    LARGE_INTEGER due;
    due.QuadPart = -static_cast<LONGLONG>(kTimerUnits.ToTicks(left));
    if (timer_ && SetWaitableTimer(timer_.get(), &due, 0, nullptr, nullptr, FALSE)) {
      const HANDLE handles[] = {timer_.get(), event};
      if (WaitForMultipleObjects(event ? 2 : 1, handles, FALSE, INFINITE) != WAIT_FAILED) return;
    }
    timer_.reset();
    high_resolution_ = false;
    const auto ms = static_cast<DWORD>((left + kNsPerMs - 1) / kNsPerMs);
    if (!event || WaitForSingleObject(event, ms) == WAIT_FAILED) Sleep(ms);
  }

  static Handle Create(DWORD flags) {
    return Handle(
        CreateWaitableTimerExW(nullptr, nullptr, flags, TIMER_MODIFY_STATE | SYNCHRONIZE));
  }

  static bool PlainIsForced() {
    char value[8] = {};
    const DWORD length = GetEnvironmentVariableA("FRAME_PACER_TIMER", value, sizeof value);
    return length < sizeof value && std::string_view(value, length) == "plain";
  }

  Handle timer_;
  bool high_resolution_ = false;
};

}  // namespace frame_pacer::platform
