// All that an operating system has to supply. Nothing here knows of JavaScript or of frames.

#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace frame_pacer {

// Nanoseconds on the monotonic clock.
using Nanos = int64_t;
constexpr Nanos kNever = INT64_MAX;

enum class Priority { kNormal, kHigh, kRealtime };

struct PriorityResult {
  bool applied;
  std::string reason;  // What was refused, even if the rest was applied.
};

namespace platform {

// The clock that libuv, and so performance.now(), reads.
Nanos Now();
const char* ClockName();

// The CPU time, user and system, that the calling thread and the whole process have used so far.
Nanos ThreadCpuTime();
Nanos ProcessCpuTime();

// Blocks one thread. It may return early or late, and leaves the thread as it found it.
class Sleeper {
 public:
  virtual ~Sleeper() = default;
  virtual void SleepUntil(Nanos deadline) = 0;
  virtual const char* Name() const = 0;
  // The tick of the timer while waits are active.
  virtual Nanos Resolution() const = 0;
};
// Never null.
std::unique_ptr<Sleeper> MakeSleeper();

// A sleep that another thread can cut short.
class Alarm {
 public:
  virtual ~Alarm() = default;
  // Takes kNever too. It may return early.
  virtual void WaitUntil(Nanos deadline) = 0;
  // Ends the wait in progress, or else the next one.
  virtual void Interrupt() = 0;
};
// Null if the OS has nothing left to make one from.
std::unique_ptr<Alarm> MakeAlarm();

// Makes the calling thread's timers as exact as they go, for good. Only for threads that we own.
void SharpenTimers();

// Lets the calling thread run ahead of ordinary ones as it wakes, as far as that takes no
// privilege, and for good. Only for threads that we own, and that do almost no work.
void RaiseOwnThread();

// The priority of the one thread that uses this object. kNormal restores what was there at first.
class ThreadPriority {
 public:
  virtual ~ThreadPriority() = default;
  // Changes nothing unless the result says `applied`.
  virtual PriorityResult Set(Priority level) = 0;
};
// Never null.
std::unique_ptr<ThreadPriority> MakeThreadPriority();

}  // namespace platform
}  // namespace frame_pacer
