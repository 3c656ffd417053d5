// Windows charges a whole tick of CPU time, up to 15.625 ms, to whichever thread the tick finds
// running. It also counts each thread's cycles exactly, so those are read wherever they can be
// turned into time: on x64, where they come from a cycle counter that keeps a constant rate.

#include "../cpu.h"
#include "api.h"

namespace frame_pacer::platform {
namespace {

struct Reading {
  Nanos time;
  uint64_t cycles;
};

// The clock and the cycle counter at one instant. The quickest try is the least interrupted.
Reading ReadBoth() {
  Reading best{};
  Nanos quickest = kNever;
  for (int tries = 0; tries < 5; ++tries) {
    const Nanos before = Now();
    const uint64_t cycles = cpu::Ticks();
    const Nanos took = Now() - before;
    if (took >= quickest) continue;
    quickest = took;
    best = {before + took / 2, cycles};
  }
  return best;
}

// 0 if cycles have no constant length.
double MeasureNsPerCycle() {
  // The clock moves in steps of 100 ns, so this span gives the rate to about 0.05%.
  constexpr Nanos kSpan = 200'000;
  if (!cpu::HasInvariantCounter()) return 0;
  const Reading start = ReadBoth();
  while (Now() - start.time < kSpan) cpu::Pause();
  const Reading end = ReadBoth();
  if (end.cycles <= start.cycles) return 0;
  return static_cast<double>(end.time - start.time) /
         static_cast<double>(end.cycles - start.cycles);
}

Nanos ToNanos(FILETIME time) {
  return kTimerUnits.ToNanos(uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime);
}

using QueryCycles = BOOL WINAPI(HANDLE, ULONG64*);
using GetTimes = BOOL WINAPI(HANDLE, FILETIME*, FILETIME*, FILETIME*, FILETIME*);

// Wine can have a function that counts cycles and yet count none.
Nanos CpuTimeOf(HANDLE subject, QueryCycles* query_cycles, GetTimes* get_times) {
  static const double ns_per_cycle = MeasureNsPerCycle();
  ULONG64 cycles = 0;
  if (ns_per_cycle > 0 && query_cycles && query_cycles(subject, &cycles) && cycles > 0) {
    return static_cast<Nanos>(static_cast<double>(cycles) * ns_per_cycle);
  }
  FILETIME created{}, exited{}, kernel{}, user{};
  get_times(subject, &created, &exited, &kernel, &user);
  return ToNanos(kernel) + ToNanos(user);
}

}  // namespace

Nanos ThreadCpuTime() {
  static QueryCycles* const query = FindInKernel<QueryCycles>("QueryThreadCycleTime");
  return CpuTimeOf(GetCurrentThread(), query, GetThreadTimes);
}

Nanos ProcessCpuTime() {
  static QueryCycles* const query = FindInKernel<QueryCycles>("QueryProcessCycleTime");
  return CpuTimeOf(GetCurrentProcess(), query, GetProcessTimes);
}

}  // namespace frame_pacer::platform
