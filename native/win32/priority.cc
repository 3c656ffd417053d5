// Both levels stay inside the process's priority class, so neither needs a privilege. New threads
// and processes start at normal priority whatever their creator has.
//
// Priority says which thread runs, but not where. On battery, Windows moves a process whose windows
// are hidden to slow clocks and efficiency cores, so a raised thread also asks for full speed.

#include <algorithm>
#include <optional>
#include <string>

#include "../restoring_priority.h"
#include "api.h"

namespace frame_pacer::platform {
namespace {

// From the least favoured to the most.
enum class Speed { kThrottled, kLeftToWindows, kFull };

// THREAD_POWER_THROTTLING_STATE and its one flag, which MinGW's headers lack.
struct Throttling {
  ULONG version = 1;
  ULONG control = 0;
  ULONG state = 0;
};
constexpr ULONG kExecutionSpeed = 0x1;

bool Access(const char* function, Throttling& throttling) {
  auto* const call =
      FindInKernel<BOOL WINAPI(HANDLE, THREAD_INFORMATION_CLASS, void*, DWORD)>(function);
  return call && call(GetCurrentThread(), ThreadPowerThrottling, &throttling, sizeof throttling);
}

// Where Windows does not tell, the thread is taken to be as every thread starts. Unlike the masks
// of a process, these hold nothing but the one choice that the caller has asked us to make.
Speed ReadSpeed() {
  Throttling throttling;
  if (!Access("GetThreadInformation", throttling) || (throttling.control & kExecutionSpeed) == 0) {
    return Speed::kLeftToWindows;
  }
  return (throttling.state & kExecutionSpeed) != 0 ? Speed::kThrottled : Speed::kFull;
}

// This fails before Windows 10 1709, which throttles nothing.
void WriteSpeed(Speed speed) {
  Throttling throttling;
  throttling.control = speed == Speed::kLeftToWindows ? 0 : kExecutionSpeed;
  throttling.state = speed == Speed::kThrottled ? kExecutionSpeed : 0;
  Access("SetThreadInformation", throttling);
}

// THREAD_PRIORITY_HIGHEST is two steps above the process's class. That comes to 6 in the idle class
// and 8 in the below-normal one, and an ordinary thread has 8. A time-critical thread has 15 in
// both.
std::string WhatTheClassTakesAway() {
  switch (GetPriorityClass(GetCurrentProcess())) {
    case IDLE_PRIORITY_CLASS:
      return "this process is in the idle priority class, as a hidden renderer is, so the thread "
             "is still below the ordinary threads of other programs";
    case BELOW_NORMAL_PRIORITY_CLASS:
      return "this process is in the below-normal priority class, so the thread is only level "
             "with the ordinary threads of other programs";
    default:
      return "";
  }
}

struct Windows {
  struct Scheduling {
    int priority;
    Speed speed;
  };

  static std::optional<Scheduling> Read() {
    const int priority = GetThreadPriority(GetCurrentThread());
    if (priority == THREAD_PRIORITY_ERROR_RETURN) return {};
    return Scheduling{priority, ReadSpeed()};
  }

  static Scheduling Lower(Scheduling one, Scheduling other) {
    return {std::min(one.priority, other.priority), std::min(one.speed, other.speed)};
  }

  static PriorityResult SetHigh(Scheduling original) {
    const int priority = std::max<int>(original.priority, THREAD_PRIORITY_HIGHEST);
    PriorityResult result = Write({priority, Speed::kFull});
    if (result.applied && priority == THREAD_PRIORITY_HIGHEST) {
      result.reason = WhatTheClassTakesAway();
    }
    return result;
  }

  static PriorityResult SetRealtime(Scheduling /*original*/) {
    return Write({THREAD_PRIORITY_TIME_CRITICAL, Speed::kFull});
  }

  static PriorityResult Restore(Scheduling original) { return Write(original); }

  static PriorityResult Write(Scheduling wanted) {
    if (!SetThreadPriority(GetCurrentThread(), wanted.priority)) {
      const DWORD error = GetLastError();
      return {false, "SetThreadPriority failed with error " + std::to_string(error)};
    }
    WriteSpeed(wanted.speed);
    return {true, ""};
  }
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() {
  return std::make_unique<RestoringPriority<Windows>>();
}

// The choice of core is left to Windows, since a fast one costs power and the thread needs no
// speed.
void RaiseOwnThread() { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST); }

}  // namespace frame_pacer::platform
