// The least that a test program needs. assert() would not do, since a build flag removes it.

#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(condition) ::frame_pacer::Check(condition, #condition, __FILE__, __LINE__)

// Prints the name of each test that passes.
#define RUN(test) (test(), std::puts(#test))

namespace frame_pacer {

inline void Check(bool passed, const char* condition, const char* file, int line) {
  if (passed) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace frame_pacer
