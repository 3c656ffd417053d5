// POSIX hands a thread's scheduling down to all that it starts. A fork handler undoes that for
// processes. For threads there is no hook, so "normal" is what the process had before any raise.

#include <pthread.h>
#include <sched.h>

#include "../platform.h"

namespace frame_pacer::platform {
namespace {

struct Scheduling {
  int policy = SCHED_OTHER;
  sched_param parameters{};
};

thread_local bool raised = false;

bool Write(const Scheduling& scheduling) {
  return pthread_setschedparam(pthread_self(), scheduling.policy, &scheduling.parameters) == 0;
}

const Scheduling& Original() {
  static const Scheduling original = [] {
    Scheduling scheduling;
    pthread_getschedparam(pthread_self(), &scheduling.policy, &scheduling.parameters);
    pthread_atfork(nullptr, nullptr, [] {
      if (raised) Write(Original());
    });
    return scheduling;
  }();
  return original;
}

class PosixPriority final : public ThreadPriority {
 public:
  PriorityResult Set(Priority level) override {
    if (level == Priority::kNormal && !raised) return {true, ""};
    Scheduling wanted = Original();
    int& priority = wanted.parameters.sched_priority;
    // A thread that came with a real-time policy is above both levels already.
    const bool ordinary = wanted.policy != SCHED_FIFO && wanted.policy != SCHED_RR;
    if (ordinary && level == Priority::kRealtime) {
      wanted.policy = SCHED_FIFO;
      priority = sched_get_priority_min(SCHED_FIFO);
    } else if (ordinary && level == Priority::kHigh) {
      const int highest = sched_get_priority_max(wanted.policy);
      if (highest <= priority) return {false, "this system has no higher time-sharing priority"};
      priority = highest;
    }
    if (!Write(wanted)) return {false, "pthread_setschedparam was refused; it usually needs root"};
    raised = level != Priority::kNormal;
    return {true, ""};
  }
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() { return std::make_unique<PosixPriority>(); }

}  // namespace frame_pacer::platform
