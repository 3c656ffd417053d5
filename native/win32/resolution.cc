#include "resolution.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "api.h"
#include "tick_opt_out.h"

namespace frame_pacer::platform {
namespace {

constexpr UINT kWantedMs = 1;
constexpr Nanos kWanted = kWantedMs * kNsPerMs;
constexpr auto kWantedUnits = static_cast<ULONG>(kTimerUnits.ToTicks(kWanted));
constexpr Nanos kDefaultTick = 15'625'000;
// The request goes back once a whole period of this length has seen no wait.
constexpr DWORD kIdleCheckMs = 200;

// NtSetTimerResolution says what was granted, but its request is one flag for the whole process,
// which Chromium, SDL and others share through the count that timeBeginPeriod keeps. So we join
// that count, and leave the flag to timeEndPeriod, which clears it only for the last user.
class Request {
 public:
  // Returns the tick that is now in force.
  Nanos Take() {
    opt_out_.Begin();
    counted_ = begin_period_ && end_period_ && begin_period_(kWantedMs) == 0;
    ULONG current = 0;
    set_ = set_resolution_ && set_resolution_(kWantedUnits, TRUE, &current) >= 0;
    // A finer tick is some other process's, and may end at any time.
    if (set_) return std::max(kWanted, kTimerUnits.ToNanos(current));
    return counted_ ? kWanted : kDefaultTick;
  }

  // Another copy of the addon, or a parent that sets our power mode, can have undone the opt-out.
  void Renew() { opt_out_.Begin(); }

  void GiveBack() {
    ULONG current = 0;
    if (counted_) {
      end_period_(kWantedMs);
    } else if (set_) {
      set_resolution_(kWantedUnits, FALSE, &current);
    }
    opt_out_.End();
  }

 private:
  using SetResolution = LONG NTAPI(ULONG desired, BOOLEAN set, ULONG* current);
  using SetPeriod = UINT WINAPI(UINT ms);

  const HMODULE winmm_ = LoadLibraryExW(L"winmm.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  SetPeriod* const begin_period_ = FindFunction<SetPeriod>(winmm_, "timeBeginPeriod");
  SetPeriod* const end_period_ = FindFunction<SetPeriod>(winmm_, "timeEndPeriod");
  SetResolution* const set_resolution_ =
      FindFunction<SetResolution>(GetModuleHandleW(L"ntdll.dll"), "NtSetTimerResolution");
  TickOptOut opt_out_;
  bool counted_ = false;
  bool set_ = false;
};

// Counts the holds of all threads. A wait pays only for the lock; a pool timer notices idleness.
class Holders {
 public:
  // Never destroyed, as its timer can fire after the last environment has gone.
  static Holders& Get() {
    static Holders* const holders = new Holders();
    return *holders;
  }

  void Add() {
    const std::lock_guard<std::mutex> lock(mutex_);
    ++count_;
    if (std::exchange(held_, true)) return;
    granted_ = request_.Take();
    if (idle_timer_) CheckLater();
  }

  void Remove() {
    const std::lock_guard<std::mutex> lock(mutex_);
    --count_;
    used_ = true;
    if (!idle_timer_ && count_ == 0) Release();
  }

  Nanos Granted() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (granted_ == 0) {
      granted_ = request_.Take();
      request_.GiveBack();
    }
    return granted_;
  }

 private:
  // Node unloads an addon with the last worker that used it, so the timer's code must be pinned.
  Holders() {
    static const char in_this_module = 0;
    HMODULE module;
    if (GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           &in_this_module, &module)) {
      idle_timer_ = CreateThreadpoolTimer(OnIdleCheck, this, nullptr);
    }
  }

  static void CALLBACK OnIdleCheck(PTP_CALLBACK_INSTANCE, void* self, PTP_TIMER) {
    auto& holders = *static_cast<Holders*>(self);
    const std::lock_guard<std::mutex> lock(holders.mutex_);
    if (std::exchange(holders.used_, false) || holders.count_ > 0) {
      holders.request_.Renew();
      holders.CheckLater();
    } else {
      holders.Release();
    }
  }

  void CheckLater() {
    // A negative time is a relative one.
    const uint64_t units = 0 - kTimerUnits.ToTicks(kIdleCheckMs * kNsPerMs);
    FILETIME due{static_cast<DWORD>(units), static_cast<DWORD>(units >> 32)};
    SetThreadpoolTimer(idle_timer_, &due, 0, 0);
  }

  void Release() {
    request_.GiveBack();
    held_ = false;
  }

  std::mutex mutex_;
  Request request_;
  PTP_TIMER idle_timer_ = nullptr;  // Without it, the request goes back after every wait.
  int count_ = 0;
  bool held_ = false;
  bool used_ = false;  // Whether a hold has ended since the last idle check.
  Nanos granted_ = 0;  // 0 until Windows has been asked.
};

}  // namespace

ResolutionHold::ResolutionHold() { Holders::Get().Add(); }
ResolutionHold::~ResolutionHold() { Holders::Get().Remove(); }
Nanos ResolutionHold::Granted() { return Holders::Get().Granted(); }

}  // namespace frame_pacer::platform
