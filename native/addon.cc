// The bindings. lib/platform/node/addon.ts describes them from the other side.
//
// All state belongs to one environment, whose cleanup closes its timer or joins its thread, so
// workers and reloaded renderers are safe. No call here lasts over a second.

#include <napi.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "platform.h"
#include "spin.h"
#include "waker.h"

#ifndef _WIN32
#include <csignal>

#include "posix/libuv.h"
#endif

namespace frame_pacer {
namespace {

// ADDON_VERSION in lib/platform/node/addon.ts. Both rise whenever a call changes.
constexpr int kVersion = 2;

constexpr double kNsPerMs = 1e6;
// About 30 years. Times are clamped to it, which keeps every sum far inside 64 bits.
constexpr double kFarthestMs = 1e12;
// Nothing can interrupt a native call, so none may last longer than this.
constexpr Nanos kLongestCall = 1'000'000'000;

struct State;

// What the loads on one thread share. Test runners and hot reloaders load the addon again and
// again, and Node ends no load before its thread ends. So a load keeps nothing of the OS's for
// itself but a waker, and of the wakers that have no deadline only the latest stays open.
struct Shared : std::enable_shared_from_this<Shared> {
  const std::unique_ptr<platform::Sleeper> sleeper = platform::MakeSleeper();
  // The load that cancelled its wake last, unless it has asked for another since.
  State* idle = nullptr;

  static std::shared_ptr<Shared> OfThisThread() {
    return current ? current->shared_from_this() : std::make_shared<Shared>();
  }

  Shared() { current = this; }
  ~Shared() {
    if (current == this) current = nullptr;
  }

 private:
  static inline thread_local Shared* current = nullptr;
};

// One for each load of the addon.
struct State {
  Nanos origin = platform::Now();
  const std::shared_ptr<Shared> shared = Shared::OfThisThread();
  std::unique_ptr<platform::ThreadPriority> priority = platform::MakeThreadPriority();
  Priority level = Priority::kNormal;
  std::weak_ptr<Waker> waker;
  bool keeps_alive = false;

  // A renderer's thread outlives its environment.
  ~State() {
    if (level != Priority::kNormal) priority->Set(Priority::kNormal);
    if (shared->idle == this) shared->idle = nullptr;
  }

  void CloseWaker() {
    if (const auto open = std::exchange(waker, {}).lock()) open->Close();
  }

  double ToMs(Nanos time) const { return static_cast<double>(time - origin) / kNsPerMs; }

  // Rounds up, so that now() reads at least `ms` once the clock has reached the result.
  Nanos FromMs(double ms) const {
    const double clamped = std::clamp(ms, -kFarthestMs, kFarthestMs);
    Nanos time = origin + static_cast<Nanos>(std::ceil(clamped * kNsPerMs));
    while (ToMs(time) < clamped) ++time;
    return time;
  }
};

using Call = const Napi::CallbackInfo&;

State& StateOf(Call call) { return *static_cast<State*>(call.Data()); }

// These helpers throw to JavaScript, and return nothing, when the call is wrong.

bool Require(Call call, bool condition, const char* message) {
  if (!condition) Napi::TypeError::New(call.Env(), message).ThrowAsJavaScriptException();
  return condition;
}

std::optional<double> ReadNumber(Call call, size_t index = 0) {
  double value;
  if (napi_get_value_double(call.Env(), call[index], &value) != napi_ok) value = NAN;
  if (!Require(call, !std::isnan(value), "Expected a number")) return {};
  return value;
}

std::optional<Nanos> ReadNearTime(Call call) {
  const auto ms = ReadNumber(call);
  if (!ms) return {};
  const Nanos time = StateOf(call).FromMs(*ms);
  if (!Require(call, time - platform::Now() <= kLongestCall, "Expected a time within 1 s")) {
    return {};
  }
  return time;
}

Napi::Value Now(Call call) {
  return Napi::Number::New(call.Env(), StateOf(call).ToMs(platform::Now()));
}

void ShiftClock(Call call) {
  State& state = StateOf(call);
  const auto ms = ReadNumber(call);
  if (!ms) return;
  const bool in_range = std::abs(state.ToMs(platform::Now()) + *ms) < kFarthestMs;
  if (Require(call, in_range, "Expected a smaller shift")) state.origin = state.FromMs(-*ms);
}

void SleepUntil(Call call) {
  if (const auto time = ReadNearTime(call)) StateOf(call).shared->sleeper->SleepUntil(*time);
}

Napi::Value Spin(Call call) {
  const auto time = ReadNearTime(call);
  if (!time) return {};
  return Napi::Number::New(call.Env(), StateOf(call).ToMs(SpinUntil(*time)));
}

template <std::weak_ptr<Waker> (*open)(Napi::Function)>
Napi::Value OpenWaker(Call call) {
  State& state = StateOf(call);
  if (!Require(call, call[0].IsFunction(), "Expected a function") ||
      !Require(call, state.waker.expired(), "A waker is already open")) {
    return {};
  }
  state.waker = open(call[0].As<Napi::Function>());
  const auto waker = state.waker.lock();
  if (waker) {
    waker->SetPriority(state.level);
    waker->KeepAlive(state.keeps_alive);
  }
  return Napi::Boolean::New(call.Env(), waker != nullptr);
}

Napi::Value WakeAt(Call call) {
  State& state = StateOf(call);
  const auto ms = ReadNumber(call);
  const auto decoy_ms = ms && call.Length() > 1 ? ReadNumber(call, 1) : ms;
  if (!ms || !decoy_ms) return {};
  if (state.shared->idle == &state) state.shared->idle = nullptr;
  const auto waker = state.waker.lock();
  if (waker && *decoy_ms < *ms) {
    waker->WakeAfterDecoy(state.FromMs(*ms), state.FromMs(*decoy_ms));
  } else if (waker) {
    waker->WakeAt(state.FromMs(*ms));
  }
  return Napi::Boolean::New(call.Env(), waker != nullptr);
}

void CancelWake(Call call) {
  State& state = StateOf(call);
  const auto waker = state.waker.lock();
  if (!waker) return;
  waker->WakeAt(kNever);
  State* const earlier = std::exchange(state.shared->idle, &state);
  if (earlier && earlier != &state) earlier->CloseWaker();
}

void KeepAlive(Call call) {
  if (!Require(call, call[0].IsBoolean(), "Expected a boolean")) return;
  State& state = StateOf(call);
  state.keeps_alive = call[0].As<Napi::Boolean>();
  if (const auto waker = state.waker.lock()) waker->KeepAlive(state.keeps_alive);
}

template <Nanos (*read)()>
Napi::Value CpuMs(Call call) {
  return Napi::Number::New(call.Env(), static_cast<double>(read()) / kNsPerMs);
}

// On Windows, V8's profiler sends no signal.
void BlockProfilerSignal([[maybe_unused]] Call call) {
#ifndef _WIN32
  uv_loop_s* loop = nullptr;
  if (uv_loop_configure && napi_get_uv_event_loop(call.Env(), &loop) == napi_ok) {
    uv_loop_configure(loop, kUvBlockSignal, SIGPROF);
  }
#endif
}

Napi::Value SetPriority(Call call) {
  State& state = StateOf(call);
  const auto index = ReadNumber(call);
  if (!index || !Require(call, *index == 0 || *index == 1 || *index == 2, "Expected 0, 1 or 2")) {
    return {};
  }
  const auto level = static_cast<Priority>(static_cast<int>(*index));
  const PriorityResult outcome = state.priority->Set(level);
  if (outcome.applied) {
    state.level = level;
    if (const auto waker = state.waker.lock()) waker->SetPriority(level);
  }
  auto result = Napi::Object::New(call.Env());
  result["applied"] = outcome.applied;
  result["reason"] = outcome.reason;
  return result;
}

Napi::Value Describe(Call call) {
  const platform::Sleeper& sleeper = *StateOf(call).shared->sleeper;
  auto result = Napi::Object::New(call.Env());
  result["clock"] = platform::ClockName();
  result["timer"] = sleeper.Name();
  result["loopWaker"] = LoopWakerName();
  result["spin"] = SpinSourceName();
  result["resolutionMs"] = static_cast<double>(sleeper.Resolution()) / kNsPerMs;
  return result;
}

template <auto function>
void Export(Napi::Object exports, const char* name, State* state) {
  exports[name] = Napi::Function::New<function>(exports.Env(), name, state);
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  auto* state = new State();
  env.SetInstanceData(state);
  exports["framePacerVersion"] = kVersion;
  Export<Now>(exports, "now", state);
  Export<ShiftClock>(exports, "shiftClock", state);
  Export<SleepUntil>(exports, "sleepUntil", state);
  Export<Spin>(exports, "spinUntil", state);
  Export<&OpenWaker<OpenLoopWaker>>(exports, "openLoopWaker", state);
  Export<&OpenWaker<OpenThreadWaker>>(exports, "openThreadWaker", state);
  Export<WakeAt>(exports, "wakeAt", state);
  Export<CancelWake>(exports, "cancelWake", state);
  Export<KeepAlive>(exports, "keepAlive", state);
  Export<&CpuMs<platform::ThreadCpuTime>>(exports, "threadCpuMs", state);
  Export<&CpuMs<platform::ProcessCpuTime>>(exports, "processCpuMs", state);
  Export<BlockProfilerSignal>(exports, "blockProfilerSignal", state);
  Export<SetPriority>(exports, "setPriority", state);
  Export<Describe>(exports, "describe", state);
  return exports;
}

}  // namespace

NODE_API_MODULE(frame_pacer, Init)

}  // namespace frame_pacer
