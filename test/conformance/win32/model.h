// A model of what Wine leaves out of Windows: one resolution flag for the process, the count that
// timeBeginPeriod keeps, power throttling, and cycle counts.

#pragma once

#include <atomic>
#include <map>
#include <string>
#include <utility>

#include "../../../native/cpu.h"
#include "../../../native/win32/api.h"
#include "../../native/check.h"

namespace model {

inline std::atomic<bool> requested{false};
inline std::atomic<int> takes{0};
inline std::atomic<frame_pacer::Nanos> taken_at{0};  // When the first take came.
inline std::atomic<int> periods{0};
inline bool has_winmm = true;
inline bool refuses = false;

inline LONG SetResolution(ULONG desired, BOOLEAN set, ULONG* current) {
  if (refuses) return -1;
  if (set && !requested && takes++ == 0) taken_at = frame_pacer::platform::Now();
  requested = set;
  *current = set ? desired : 156'250;
  return 0;
}

inline UINT BeginPeriod(UINT ms) {
  ULONG current;
  if (refuses) return 97;  // TIMERR_NOCANDO
  if (periods++ == 0) SetResolution(ms * 10'000, TRUE, &current);
  return 0;
}

inline UINT EndPeriod(UINT ms) {
  ULONG current;
  CHECK(periods > 0);
  if (--periods == 0) SetResolution(ms * 10'000, FALSE, &current);
  return 0;
}

constexpr ULONG kEfficiency = PROCESS_POWER_THROTTLING_EXECUTION_SPEED;
constexpr ULONG kIgnoreTick = PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION;
inline std::atomic<ULONG> control_mask{0};
inline std::atomic<ULONG> state_mask{0};
inline bool masks_are_readable = true;  // They are not, before Windows 11 22H2.

// A thread's structure has the same fields as a process's.
using Throttling = PROCESS_POWER_THROTTLING_STATE;

inline BOOL GetMasks(HANDLE, PROCESS_INFORMATION_CLASS, Throttling* data, DWORD) {
  if (!masks_are_readable) return FALSE;
  *data = {1, control_mask, state_mask};
  return TRUE;
}

inline BOOL SetMasks(HANDLE, PROCESS_INFORMATION_CLASS, Throttling* data, DWORD) {
  control_mask = data->ControlMask;
  state_mask = data->StateMask;
  return TRUE;
}

using ThreadMasks = std::pair<ULONG, ULONG>;  // Control, then state.
constexpr ThreadMasks kLeftToWindows{0, 0};
constexpr ThreadMasks kFullSpeed{1, 0};
constexpr ThreadMasks kThrottled{1, 1};
inline thread_local ThreadMasks thread_masks = kLeftToWindows;

inline BOOL GetThreadMasks(HANDLE, THREAD_INFORMATION_CLASS, Throttling* data, DWORD) {
  if (!masks_are_readable) return FALSE;
  *data = {1, thread_masks.first, thread_masks.second};
  return TRUE;
}

inline BOOL SetThreadMasks(HANDLE, THREAD_INFORMATION_CLASS kind, Throttling* data, DWORD size) {
  CHECK(kind == ThreadPowerThrottling && size == sizeof *data && data->Version == 1);
  thread_masks = {data->ControlMask, data->StateMask};
  return TRUE;
}

inline bool counts_cycles = true;

inline BOOL QueryCycles(HANDLE, ULONG64* cycles) {
  *cycles = counts_cycles ? frame_pacer::cpu::Ticks() : 0;
  return TRUE;
}

// Stands in for GetProcAddress.
inline FARPROC Find(HMODULE, const char* name) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  std::map<std::string, void*> functions = {
      {"NtSetTimerResolution", address(SetResolution)},
      {"timeBeginPeriod", has_winmm ? address(BeginPeriod) : nullptr},
      {"timeEndPeriod", has_winmm ? address(EndPeriod) : nullptr},
      {"GetProcessInformation", address(GetMasks)},
      {"SetProcessInformation", address(SetMasks)},
      {"GetThreadInformation", address(GetThreadMasks)},
      {"SetThreadInformation", address(SetThreadMasks)},
      {"QueryThreadCycleTime", address(QueryCycles)},
      {"QueryProcessCycleTime", address(QueryCycles)},
  };
  return reinterpret_cast<FARPROC>(functions[name]);
}

}  // namespace model
