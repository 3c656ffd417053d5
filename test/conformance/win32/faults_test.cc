// Runs the Windows back end with chosen calls failing, and against a model of what Wine leaves
// out: one resolution flag for the process, the count that timeBeginPeriod keeps, and throttling.
// scripts/test-windows.ts runs it. With no argument it lists its cases.

#include <atomic>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

#include "../../../native/win32/api.h"
#include "../../native/check.h"

// Names the pointer through which this program calls a function of Windows.
#define IMPORT(name) extern decltype(&(name)) name##Import asm("__imp_" #name);

IMPORT(CreateEventW)
IMPORT(CreateThreadpoolTimer)
IMPORT(CreateWaitableTimerExW)
IMPORT(GetProcAddress)
IMPORT(SetThreadPriority)
IMPORT(SetWaitableTimer)

namespace {

using namespace frame_pacer;
using namespace frame_pacer::platform;

template <typename Pointer, typename Function>
void Replace(Pointer& slot, Function replacement) {
  DWORD old;
  CHECK(VirtualProtect(&slot, sizeof(void*), PAGE_READWRITE, &old));
  slot = replacement;
}

std::atomic<bool> requested{false};
std::atomic<int> takes{0};
std::atomic<int> periods{0};
std::atomic<ULONG> control_mask{0};
std::atomic<ULONG> state_mask{0};
bool has_winmm = true;
bool refuses = false;
constexpr ULONG kEfficiency = PROCESS_POWER_THROTTLING_EXECUTION_SPEED;
constexpr ULONG kIgnoreTick = PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION;

LONG SetResolution(ULONG desired, BOOLEAN set, ULONG* current) {
  if (refuses) return -1;
  if (set && !requested) ++takes;
  requested = set;
  *current = set ? desired : 156'250;
  return 0;
}

UINT BeginPeriod(UINT ms) {
  ULONG current;
  if (refuses) return 97;  // TIMERR_NOCANDO
  if (periods++ == 0) SetResolution(ms * 10'000, TRUE, &current);
  return 0;
}

UINT EndPeriod(UINT ms) {
  ULONG current;
  CHECK(periods > 0);
  if (--periods == 0) SetResolution(ms * 10'000, FALSE, &current);
  return 0;
}

BOOL GetMasks(HANDLE, PROCESS_INFORMATION_CLASS, void* data, DWORD) {
  *static_cast<PROCESS_POWER_THROTTLING_STATE*>(data) = {1, control_mask, state_mask};
  return TRUE;
}

BOOL SetMasks(HANDLE, PROCESS_INFORMATION_CLASS, void* data, DWORD) {
  control_mask = static_cast<PROCESS_POWER_THROTTLING_STATE*>(data)->ControlMask;
  state_mask = static_cast<PROCESS_POWER_THROTTLING_STATE*>(data)->StateMask;
  return TRUE;
}

FARPROC FindInModel(HMODULE, const char* text) {
  const std::string name = text;
  void* found = nullptr;
  if (name == "NtSetTimerResolution") found = reinterpret_cast<void*>(SetResolution);
  if (name == "timeBeginPeriod" && has_winmm) found = reinterpret_cast<void*>(BeginPeriod);
  if (name == "timeEndPeriod" && has_winmm) found = reinterpret_cast<void*>(EndPeriod);
  if (name == "GetProcessInformation") found = reinterpret_cast<void*>(GetMasks);
  if (name == "SetProcessInformation") found = reinterpret_cast<void*>(SetMasks);
  return reinterpret_cast<FARPROC>(found);
}

HANDLE PlainTimersOnly(SECURITY_ATTRIBUTES*, const wchar_t*, DWORD flags, DWORD) {
  return flags == 0 ? CreateWaitableTimerW(nullptr, FALSE, nullptr) : nullptr;
}

template <typename Condition>
bool Eventually(Condition condition) {
  for (int tries = 0; tries < 2000 && !condition(); ++tries) Sleep(10);
  return condition();
}

bool GivenBack() { return !requested && periods == 0 && (control_mask & kIgnoreTick) == 0; }

// A sleep of 30 ms must take few calls, and an alarm must end when it is interrupted.
void ExpectWaitsOn(const std::string& timer, Nanos resolution) {
  const auto sleeper = MakeSleeper();
  const Nanos deadline = Now() + 30 * kNsPerMs;
  for (int calls = 0; Now() < deadline; ++calls) {
    CHECK(calls < 5);
    sleeper->SleepUntil(deadline);
  }
  CHECK(sleeper->Name() == timer);
  CHECK(sleeper->Resolution() == resolution);

  const auto alarm = MakeAlarm();
  const Nanos start = Now();
  for (int waits = 0; waits < 20; ++waits) {
    alarm->Interrupt();
    alarm->WaitUntil(Now() + 900 * kNsPerMs);
  }
  CHECK(Now() - start < 10'000 * kNsPerMs);
  CHECK(Eventually(GivenBack));
}

void SleepOnce() { MakeSleeper()->SleepUntil(Now() + 20 * kNsPerMs); }

void ExpectPriority(ThreadPriority& priority, Priority level, bool applied, int value) {
  const PriorityResult result = priority.Set(level);
  CHECK(result.applied == applied && result.reason.empty() == applied);
  CHECK(GetThreadPriority(GetCurrentThread()) == value);
}

const std::map<std::string, void (*)()> kCases = {
    {"the request lasts until the last thread's wait ends",
     [] {
       const auto alarm = MakeAlarm();
       std::atomic<bool> quit{false};
       std::thread waiter([&] {
         while (!quit) alarm->WaitUntil(Now() + 900 * kNsPerMs);
       });
       CHECK(Eventually([] { return requested.load(); }));
       SleepOnce();
       Sleep(700);
       CHECK(requested && takes == 1);
       quit = true;
       alarm->Interrupt();
       waiter.join();
       CHECK(Eventually(GivenBack));
     }},
    {"an idle alarm holds no request",
     [] {
       const auto alarm = MakeAlarm();
       alarm->Interrupt();
       alarm->WaitUntil(kNever);
       CHECK(takes == 0);
     }},
    {"the host's request and efficiency mode survive ours",
     [] {
       control_mask = state_mask = kEfficiency;
       const auto alarm = MakeAlarm();
       std::thread waiter([&] { alarm->WaitUntil(Now() + 900 * kNsPerMs); });
       CHECK(Eventually([] { return requested.load(); }));
       CHECK(control_mask == (kEfficiency | kIgnoreTick) && state_mask == kEfficiency);
       BeginPeriod(1);
       alarm->Interrupt();
       waiter.join();
       CHECK(Eventually([] { return control_mask == kEfficiency; }));
       CHECK(requested && periods == 1 && state_mask == kEfficiency);
     }},
    {"Windows before 1803 gets a plain timer",
     [] {
       Replace(CreateWaitableTimerExWImport, PlainTimersOnly);
       ExpectWaitsOn("waitable timer", kNsPerMs);
     }},
    {"a refused request is reported as the coarse tick",
     [] {
       Replace(CreateWaitableTimerExWImport, PlainTimersOnly);
       refuses = true;
       ExpectWaitsOn("waitable timer", 15'625'000);
     }},
    {"with no winmm the request is made and ended directly",
     [] {
       has_winmm = false;
       ExpectWaitsOn("high-resolution waitable timer", kNsPerMs);
       CHECK(takes > 0);
     }},
    {"with no timer it sleeps on a timeout",
     [] {
       Replace(CreateWaitableTimerExWImport, [](auto...) -> HANDLE { return nullptr; });
       ExpectWaitsOn("Sleep", kNsPerMs);
     }},
    {"a timer that cannot be set gives way to a timeout",
     [] {
       Replace(SetWaitableTimerImport, [](auto...) -> BOOL { return FALSE; });
       ExpectWaitsOn("Sleep", kNsPerMs);
     }},
    {"with no pool timer the request goes back at once",
     [] {
       Replace(CreateThreadpoolTimerImport, [](auto...) -> PTP_TIMER { return nullptr; });
       SleepOnce();
       CHECK(takes == 1 && GivenBack());
     }},
    {"with no event there is no alarm",
     [] {
       Replace(CreateEventWImport, [](auto...) -> HANDLE { return nullptr; });
       CHECK(MakeAlarm() == nullptr);
     }},
    {"priority is raised, restored, and left alone when refused",
     [] {
       SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST);
       const auto priority = MakeThreadPriority();
       ExpectPriority(*priority, Priority::kHigh, true, THREAD_PRIORITY_HIGHEST);
       ExpectPriority(*priority, Priority::kRealtime, true, THREAD_PRIORITY_TIME_CRITICAL);
       ExpectPriority(*priority, Priority::kNormal, true, THREAD_PRIORITY_LOWEST);
       Replace(SetThreadPriorityImport, [](auto...) -> BOOL { return FALSE; });
       ExpectPriority(*priority, Priority::kHigh, false, THREAD_PRIORITY_LOWEST);
     }},
};

}  // namespace

int main(int count, char** arguments) {
  if (count < 2) {
    for (const auto& [name, body] : kCases) std::puts(name.c_str());
    return 0;
  }
  Replace(GetProcAddressImport, FindInModel);
  const auto found = kCases.find(arguments[1]);
  CHECK(found != kCases.end());
  found->second();
}
