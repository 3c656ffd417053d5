// Policy, nice value and scheduler slice all go through sched_setattr, which acts on one thread.

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "../platform.h"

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

constexpr uint64_t kResetOnFork = 1;  // SCHED_FLAG_RESET_ON_FORK
constexpr int32_t kHighNice = -10;
// A waking thread with a shorter slice than the running one may take the core at once.
constexpr uint64_t kHighSlice = 300'000;
// Above every ordinary thread, and below audio servers and interrupt threads.
constexpr uint32_t kRealtimePriority = 10;

std::optional<Attributes> Read() {
  Attributes attributes;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return {};
  return attributes;
}

bool Write(const Attributes& attributes) {
  return syscall(SYS_sched_setattr, 0, &attributes, 0) == 0;
}

// The highest priority that an unprivileged thread may ask for, as a limit counts it.
int32_t Allowance(decltype(RLIMIT_NICE) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return static_cast<int32_t>(std::min(limit.rlim_cur, most));
}

class LinuxPriority final : public ThreadPriority {
 public:
  PriorityResult Set(Priority level) override {
    if (!original_) {
      if (level == Priority::kNormal) return {true, ""};
      original_ = Read();
      if (!original_) return {false, "the kernel or a sandbox refuses sched_getattr"};
    }
    if (level == Priority::kRealtime) return SetRealtime(*original_);
    if (level == Priority::kHigh) return SetHigh(*original_);
    PriorityResult result = Restore(*original_);
    if (result.applied) original_.reset();
    return result;
  }

 private:
  static PriorityResult Restore(Attributes original) {
    if (Write(original)) return {true, ""};
    // Only a privileged thread may clear this flag again.
    original.flags |= kResetOnFork;
    if (Write(original)) return {true, ""};
    return {false, "the kernel refused to restore the thread's scheduling"};
  }

  static PriorityResult SetRealtime(const Attributes& original) {
    Attributes wanted;
    wanted.policy = SCHED_FIFO;
    wanted.flags = kResetOnFork;
    wanted.priority = std::max(original.priority, kRealtimePriority);
    if (Write(wanted)) return {true, ""};
    wanted.priority = Allowance(RLIMIT_RTPRIO, kRealtimePriority);
    if (wanted.priority > 0 && Write(wanted)) return {true, ""};
    return {false, "SCHED_FIFO needs CAP_SYS_NICE or an rtprio limit (ulimit -r)"};
  }

  static PriorityResult SetHigh(const Attributes& original) {
    // A thread that came with a real-time policy is above "high" already.
    if (original.priority > 0) return Restore(original);
    Attributes wanted;
    wanted.flags = kResetOnFork;
    wanted.runtime = kHighSlice;
    wanted.nice = std::min(original.nice, kHighNice);
    if (Write(wanted)) return {true, ""};

    wanted.nice = std::min(original.nice, 20 - Allowance(RLIMIT_NICE, 20 - kHighNice));
    const std::string reason = "nice -10 needs CAP_SYS_NICE or a nice limit (ulimit -e)";
    if (!Write(wanted)) return {false, reason};
    if (wanted.nice < original.nice) return {true, reason + ", so a smaller raise was taken"};
    const auto now = Read();
    if (now && now->runtime == kHighSlice) {
      return {true, reason + ", so only the scheduler slice was shortened"};
    }
    Restore(original);
    return {false, reason};
  }

  std::optional<Attributes> original_;
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() { return std::make_unique<LinuxPriority>(); }

}  // namespace frame_pacer::platform
