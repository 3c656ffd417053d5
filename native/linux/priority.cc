// Policy, nice value and scheduler slice all go through sched_setattr, which acts on one thread.

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <string>

#include "../restoring_priority.h"

namespace frame_pacer::platform {
namespace {

// The kernel's struct sched_attr, which glibc declares only from 2.41.
struct Attributes {
  uint32_t size = sizeof(Attributes);
  uint32_t policy = SCHED_OTHER;
  uint64_t flags = 0;
  int32_t nice = 0;
  uint32_t priority = 0;
  uint64_t runtime = 0;  // Under SCHED_OTHER, the slice in ns; 0 is the default. From Linux 6.12.
  uint64_t deadline = 0;
  uint64_t period = 0;
};

constexpr uint64_t kResetOnFork = 1;     // SCHED_FLAG_RESET_ON_FORK
constexpr uint32_t kDeadlinePolicy = 6;  // SCHED_DEADLINE
constexpr int32_t kHighNice = -10;
// A waking thread with a shorter slice than the running one may take the core at once.
constexpr uint64_t kHighSlice = 300'000;
// Above every ordinary thread, and below audio servers and interrupt threads.
constexpr uint32_t kRealtimePriority = 10;

bool Write(const Attributes& attributes) {
  return syscall(SYS_sched_setattr, 0, &attributes, 0) == 0;
}

rlim_t SoftLimit(decltype(RLIMIT_NICE) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// The highest priority that an unprivileged thread may ask for, as a limit counts it.
int32_t Allowance(decltype(RLIMIT_NICE) resource, rlim_t most) {
  return static_cast<int32_t>(std::min(SoftLimit(resource), most));
}

// Orders the policies: 0 for an ordinary thread, and its priority for a real-time one.
int Rank(const Attributes& attributes) {
  if (attributes.policy == SCHED_IDLE) return -2;
  if (attributes.policy == SCHED_BATCH) return -1;
  return attributes.policy == kDeadlinePolicy ? 100 : static_cast<int>(attributes.priority);
}

// The slice for a raised thread. Kernels that have no such setting report 0, and ignore it.
uint64_t ShortSlice(const Attributes& original) {
  return original.runtime == 0 ? kHighSlice : std::min(original.runtime, kHighSlice);
}

struct Linux {
  using Scheduling = Attributes;

  static std::optional<Attributes> Read() {
    Attributes attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return {};
    return attributes;
  }

  static Attributes Lower(Attributes one, const Attributes& other) {
    if (Rank(one) != Rank(other)) return Rank(one) < Rank(other) ? one : other;
    one.nice = std::max(one.nice, other.nice);
    one.runtime = std::max(one.runtime, other.runtime);
    one.flags &= other.flags;
    return one;
  }

  static PriorityResult Restore(Attributes original) {
    if (Write(original)) return {true, ""};
    // Only a privileged thread may clear this flag again.
    original.flags |= kResetOnFork;
    if (Write(original)) return {true, ""};
    return {false, "the kernel refused to restore the thread's scheduling"};
  }

  static PriorityResult SetRealtime(const Attributes& original) {
    if (Rank(original) >= static_cast<int>(kRealtimePriority)) return Restore(original);
    // Desktops start their apps under this limit, and one long frame or collection would reach it.
    if (const rlim_t micros = SoftLimit(RLIMIT_RTTIME); micros != RLIM_INFINITY) {
      return {false, "RLIMIT_RTTIME (ulimit -R) would kill the process after " +
                         std::to_string(micros) + " microseconds of unbroken real-time work"};
    }
    Attributes wanted;
    wanted.policy = SCHED_FIFO;
    wanted.flags = kResetOnFork;
    wanted.priority = kRealtimePriority;
    if (Write(wanted)) return {true, ""};
    wanted.priority =
        std::max<uint32_t>(original.priority, Allowance(RLIMIT_RTPRIO, kRealtimePriority));
    if (wanted.priority > 0 && Write(wanted)) return {true, ""};
    return {false, "SCHED_FIFO needs CAP_SYS_NICE or an rtprio limit (ulimit -r)"};
  }

  static PriorityResult SetHigh(const Attributes& original) {
    // A thread that came with a real-time policy is above "high" already.
    if (Rank(original) > 0) return Restore(original);
    Attributes wanted;
    wanted.flags = kResetOnFork;
    wanted.runtime = ShortSlice(original);
    wanted.nice = std::min(original.nice, kHighNice);
    if (Write(wanted)) return {true, ""};

    wanted.nice = std::min(original.nice, 20 - Allowance(RLIMIT_NICE, 20 - kHighNice));
    const std::string reason = "nice -10 needs CAP_SYS_NICE or a nice limit (ulimit -e)";
    if (!Write(wanted)) return {false, reason};
    if (wanted.nice < original.nice) return {true, reason + ", so a smaller raise was taken"};
    const auto now = Read();
    if (now && now->runtime == wanted.runtime) {
      return {true, reason + ", so only the scheduler slice was shortened"};
    }
    Restore(original);
    return {false, reason};
  }
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() {
  return std::make_unique<RestoringPriority<Linux>>();
}

// A short slice is the one favour that takes no privilege.
void RaiseOwnThread() {
  auto attributes = Linux::Read();
  if (!attributes || attributes->policy != SCHED_OTHER) return;
  attributes->runtime = ShortSlice(*attributes);
  Write(*attributes);
}

}  // namespace frame_pacer::platform
