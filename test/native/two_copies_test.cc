// Two copies of the addon share a real thread on Linux. Without a privilege this still runs, on
// whatever part of each level can be had.

#include "two_copies.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <thread>

namespace frame_pacer {
namespace {

// The words of the kernel's struct sched_attr: policy, nice value, priority and slice.
std::array<uint32_t, 12> Scheduling() {
  std::array<uint32_t, 12> words{};
  CHECK(syscall(SYS_sched_getattr, 0, words.data(), sizeof words, 0) == 0);
  // The flags are left out, because only a privileged thread can clear the one that a raise sets.
  words[2] = 0;
  return words;
}

void ExpectRestored() {
  const auto original = Scheduling();
  ForEveryOrderOfTwoCopies([] {}, [&] { CHECK(Scheduling() == original); });
}

void AnOrdinaryThreadIsRestored() { std::thread(ExpectRestored).join(); }

void ANicedThreadIsRestored() {
  std::thread([] {
    CHECK(setpriority(PRIO_PROCESS, 0, 19) == 0);
    ExpectRestored();
  }).join();
}

}  // namespace
}  // namespace frame_pacer

int main() {
  using namespace frame_pacer;
  RUN(AnOrdinaryThreadIsRestored);
  RUN(ANicedThreadIsRestored);
}
