// The instructions that the spin needs, by architecture and compiler.

#pragma once

#include <cstdint>

#if defined(_MSC_VER)
#include <intrin.h>
#elif defined(__x86_64__)
#include <cpuid.h>
#include <x86intrin.h>
#endif

namespace frame_pacer::cpu {

#if defined(__x86_64__) || defined(_M_X64)

inline void Pause() { _mm_pause(); }
inline uint64_t Ticks() { return __rdtsc(); }

// Whether the cycle counter keeps its rate through frequency changes and sleep states.
inline bool HasInvariantCounter() {
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantBit = 1U << 8;
#if defined(_MSC_VER)
  int registers[4];
  __cpuid(registers, static_cast<int>(0x80000000));
  if (static_cast<unsigned>(registers[0]) < kPowerLeaf) return false;
  __cpuid(registers, static_cast<int>(kPowerLeaf));
  return (static_cast<unsigned>(registers[3]) & kInvariantBit) != 0;
#else
  unsigned eax, ebx, ecx, edx;
  return __get_cpuid(kPowerLeaf, &eax, &ebx, &ecx, &edx) != 0 && (edx & kInvariantBit) != 0;
#endif
}

#else

// On arm64, `yield` does nothing on most cores, while `isb` stalls about as long as `pause`.
inline void Pause() {
#if defined(_M_ARM64) && defined(_MSC_VER)
  __isb(_ARM64_BARRIER_SY);
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}
inline uint64_t Ticks() { return 0; }
inline bool HasInvariantCounter() { return false; }

#endif

}  // namespace frame_pacer::cpu
