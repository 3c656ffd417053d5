// Runs the Windows back end with chosen calls failing, and against the model in model.h.
// scripts/suites/windows.ts runs it. With no argument it lists its cases.

#include <atomic>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

#include "../../../native/timer_thread.h"
#include "../../../native/win32/tick_opt_out.h"
#include "../../native/two_copies.h"
#include "model.h"

// Names the pointer through which this program calls a function of Windows.
#define IMPORT(name) extern decltype(&(name)) name##Import asm("__imp_" #name);

IMPORT(CreateEventW)
IMPORT(CreateThreadpoolTimer)
IMPORT(CreateWaitableTimerExW)
IMPORT(GetProcAddress)
IMPORT(GetProcessTimes)
IMPORT(GetThreadTimes)
IMPORT(SetThreadPriority)
IMPORT(SetWaitableTimer)

namespace {

using namespace frame_pacer;
using namespace frame_pacer::platform;
using namespace model;

template <typename Pointer, typename Function>
void Replace(Pointer& slot, Function replacement) {
  DWORD old;
  CHECK(VirtualProtect(&slot, sizeof(void*), PAGE_READWRITE, &old));
  slot = replacement;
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

// Keeps a thread in short waits, as a running loop does, until it is destroyed.
class Loop {
 public:
  Loop() {
    CHECK(Eventually([] { return requested.load(); }));
  }

  ~Loop() {
    quit_ = true;
    thread_.join();
  }

 private:
  std::atomic<bool> quit_{false};
  std::thread thread_{[this] {
    while (!quit_) SleepOnce();
  }};
};

// Waits for half a second, in calls of at most `slice`. Only the end may hold the request.
template <typename Wait>
void ExpectRequestOnlyAtTheEnd(Nanos slice, Wait wait) {
  const Nanos deadline = Now() + 500 * kNsPerMs;
  while (Now() < deadline) {
    wait(Now() + std::min(deadline - Now(), slice));
    CHECK(takes == 0 || taken_at >= deadline - 64 * kNsPerMs);
  }
}

// Makes both of Windows' own CPU times read 2 ticks in the kernel and 3 outside it.
void FixCpuTimes() {
  const auto times = [](HANDLE, FILETIME*, FILETIME*, FILETIME* kernel, FILETIME* user) -> BOOL {
    *kernel = {2 * 156'250, 0};
    *user = {3 * 156'250, 0};
    return TRUE;
  };
  Replace(GetThreadTimesImport, +times);
  Replace(GetProcessTimesImport, +times);
}
constexpr Nanos kFixedCpuTime = 5 * Nanos{15'625'000};

// The model counts every cycle as used, so `read` must keep pace with the clock.
void ExpectCpuTimeFromCycles(Nanos (*read)()) {
  if (!cpu::HasInvariantCounter()) return CHECK(read() == kFixedCpuTime);
  // An interruption between two of the readings spoils a try.
  CHECK(Eventually([read] {
    const Nanos used_before = read();
    const Nanos start = Now();
    Sleep(3);
    const auto ratio =
        static_cast<double>(read() - used_before) / static_cast<double>(Now() - start);
    return std::abs(ratio - 1) < 0.02;
  }));
}

void ExpectPriority(ThreadPriority& priority, Priority level, bool applied, int value) {
  const PriorityResult result = priority.Set(level);
  CHECK(result.applied == applied && result.reason.empty() == applied);
  CHECK(GetThreadPriority(GetCurrentThread()) == value);
}

const std::map<std::string, void (*)()> kCases = {
    {"the request lasts until the last thread's waits end",
     [] {
       {
         const Loop loop;
         SleepOnce();
         Sleep(700);
         CHECK(requested && takes == 1);
       }
       CHECK(Eventually(GivenBack));
     }},
    {"a long alarm holds the request only at its end",
     [] {
       const auto alarm = MakeAlarm();
       ExpectRequestOnlyAtTheEnd(kNever, [&](Nanos time) { alarm->WaitUntil(time); });
     }},
    {"a long sleep, in slices, holds the request only at its end",
     [] {
       const auto sleeper = MakeSleeper();
       ExpectRequestOnlyAtTheEnd(100 * kNsPerMs, [&](Nanos time) { sleeper->SleepUntil(time); });
     }},
    {"a long wait leaves room for two coarse ticks, and its last stretch holds the request",
     [] {
       static LONGLONG due;
       Replace(SetWaitableTimerImport, [](HANDLE, const LARGE_INTEGER* time, auto...) -> BOOL {
         due = time->QuadPart;
         return FALSE;
       });
       MakeSleeper()->SleepUntil(Now() + 500 * kNsPerMs);
       CHECK(takes == 0 && due < 0 && -due <= 5'000'000 - 2 * 156'250);
       MakeSleeper()->SleepUntil(Now() + 60 * kNsPerMs);
       CHECK(takes == 1);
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
       {
         const Loop loop;
         CHECK(control_mask == (kEfficiency | kIgnoreTick) && state_mask == kEfficiency);
         BeginPeriod(1);
       }
       CHECK(Eventually([] { return control_mask == kEfficiency; }));
       CHECK(requested && periods == 1 && state_mask == kEfficiency);
     }},
    {"power settings that cannot be read are not written",
     [] {
       control_mask = state_mask = kEfficiency;
       masks_are_readable = false;
       SleepOnce();
       CHECK(Eventually(GivenBack));
       Sleep(50);
       CHECK(takes == 1 && control_mask == kEfficiency && state_mask == kEfficiency);
     }},
    {"the opt-out is renewed after a parent process overwrites it",
     [] {
       const Loop loop;
       state_mask = kEfficiency;
       control_mask = kEfficiency;
       CHECK(Eventually([] { return control_mask == (kEfficiency | kIgnoreTick); }));
     }},
    {"two copies leave the power settings as they were",
     [] {
       for (const ULONG original : {ULONG{0}, kIgnoreTick}) {
         for (int first = 0; first < 2; ++first) {
           control_mask = state_mask = original;
           TickOptOut copies[2];
           for (auto& copy : copies) copy.Begin();
           CHECK(control_mask == kIgnoreTick && state_mask == 0);
           copies[first].End();
           copies[1 - first].End();
           CHECK(control_mask == original && state_mask == original);
         }
       }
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
    {"a low priority class is named, unless the thread is time-critical",
     [] {
       const std::map<DWORD, std::string> classes = {{IDLE_PRIORITY_CLASS, "idle"},
                                                     {BELOW_NORMAL_PRIORITY_CLASS, "below-normal"}};
       for (const auto& [priority_class, name] : classes) {
         CHECK(SetPriorityClass(GetCurrentProcess(), priority_class));
         const auto priority = MakeThreadPriority();
         const PriorityResult high = priority->Set(Priority::kHigh);
         CHECK(high.applied && high.reason.find(name) != std::string::npos);
         ExpectPriority(*priority, Priority::kRealtime, true, THREAD_PRIORITY_TIME_CRITICAL);
         ExpectPriority(*priority, Priority::kNormal, true, THREAD_PRIORITY_NORMAL);
       }
     }},
    {"a raised thread runs at full speed, until it is restored",
     [] {
       for (const bool readable : {true, false}) {
         masks_are_readable = readable;
         const ThreadMasks original = readable ? kThrottled : kLeftToWindows;
         thread_masks = original;
         const auto priority = MakeThreadPriority();
         for (const Priority level : {Priority::kHigh, Priority::kRealtime}) {
           CHECK(priority->Set(level).applied && thread_masks == kFullSpeed);
           CHECK(priority->Set(Priority::kNormal).applied && thread_masks == original);
         }
       }
     }},
    {"two copies restore the thread, in every order",
     [] {
       SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_ABOVE_NORMAL);
       ForEveryOrderOfTwoCopies(
           [] {},
           [] {
             CHECK(GetThreadPriority(GetCurrentThread()) == THREAD_PRIORITY_ABOVE_NORMAL);
             CHECK(thread_masks == kLeftToWindows);
           });
     }},
    {"the waker thread is raised at every level",
     [] {
       std::atomic<int> seen{0};
       const auto timer =
           TimerThread::Start([&] { seen = 100 + GetThreadPriority(GetCurrentThread()); });
       for (const Priority level : {Priority::kNormal, Priority::kRealtime, Priority::kNormal}) {
         seen = 0;
         timer->SetPriority(level);
         timer->SetDeadline(Now());
         CHECK(Eventually([&] { return seen != 0; }));
         const bool realtime = level == Priority::kRealtime;
         CHECK(seen - 100 == (realtime ? THREAD_PRIORITY_TIME_CRITICAL : THREAD_PRIORITY_HIGHEST));
       }
     }},
    {"CPU time comes from cycles, not from ticks",
     [] {
       FixCpuTimes();
       ExpectCpuTimeFromCycles(ThreadCpuTime);
       ExpectCpuTimeFromCycles(ProcessCpuTime);
     }},
    {"CPU time comes from ticks where no cycles are counted",
     [] {
       FixCpuTimes();
       counts_cycles = false;
       CHECK(ThreadCpuTime() == kFixedCpuTime && ProcessCpuTime() == kFixedCpuTime);
     }},
};

}  // namespace

int main(int count, char** arguments) {
  if (count < 2) {
    for (const auto& [name, body] : kCases) std::puts(name.c_str());
    return 0;
  }
  Replace(GetProcAddressImport, model::Find);
  const auto found = kCases.find(arguments[1]);
  CHECK(found != kCases.end());
  found->second();
}
