// windows.h without its min and max macros, and the small helpers that its API calls for.

#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <memory>

#include "../tick_rate.h"

namespace frame_pacer::platform {

constexpr Nanos kNsPerMs = 1'000'000;
// Timers and their resolution are counted in units of 100 ns.
constexpr TickRate kTimerUnits(100, 1);

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

// Null if `module` is null or has no such export.
template <typename Function>
Function* FindFunction(HMODULE module, const char* name) {
  if (!module) return nullptr;
  return reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(module, name)));
}

// For functions that Windows has, but Wine and Proton can lack.
template <typename Function>
Function* FindInKernel(const char* name) {
  return FindFunction<Function>(GetModuleHandleW(L"kernel32.dll"), name);
}

}  // namespace frame_pacer::platform
