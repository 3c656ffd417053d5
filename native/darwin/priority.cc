// "high" is the top quality-of-service class, and "realtime" is Mach's time-constraint policy.
// Neither needs a privilege. But a thread that has once been given a Mach policy can never have a
// class again, so from then on Mach's precedence stands in for it.

#include <mach/mach.h>
#include <mach/thread_policy.h>
#include <pthread.h>
#include <pthread/qos.h>

#include <optional>

#include "timebase.h"

namespace frame_pacer::platform {
namespace {

// Each wake is promised this much of the CPU, within this long.
constexpr Nanos kComputation = 1'000'000;
constexpr Nanos kConstraint = 2'000'000;
// How far the user-interactive class lies above the default priority.
constexpr integer_t kHighPrecedence = 15;

struct ServiceClass {
  qos_class_t name = QOS_CLASS_UNSPECIFIED;
  int offset = 0;
};

template <typename Policy>
bool SetPolicy(thread_policy_flavor_t flavor, Policy policy) {
  return thread_policy_set(pthread_mach_thread_np(pthread_self()), flavor,
                           reinterpret_cast<thread_policy_t>(&policy),
                           sizeof policy / sizeof(integer_t)) == KERN_SUCCESS;
}

class DarwinPriority final : public ThreadPriority {
 public:
  PriorityResult Set(Priority level) override {
    if (!original_) {
      if (level == Priority::kNormal) return {true, ""};
      original_.emplace();
      pthread_get_qos_class_np(pthread_self(), &original_->name, &original_->offset);
    }
    if (level == Priority::kRealtime) return SetRealtime();
    if (level == Priority::kHigh) return SetClass({QOS_CLASS_USER_INTERACTIVE, 0});
    PriorityResult result = SetClass(*original_);
    if (result.applied) original_.reset();
    return result;
  }

 private:
  PriorityResult SetRealtime() {
    thread_time_constraint_policy policy{};
    policy.computation = static_cast<uint32_t>(Timebase().ToTicks(kComputation));
    policy.constraint = static_cast<uint32_t>(Timebase().ToTicks(kConstraint));
    policy.preemptible = 1;
    if (!SetPolicy(THREAD_TIME_CONSTRAINT_POLICY, policy)) {
      return {false, "macOS refused the time-constraint policy"};
    }
    classless_ = true;
    return {true, ""};
  }

  PriorityResult SetClass(ServiceClass wanted) const {
    // A thread can start with no class, but cannot ask for none.
    const qos_class_t name = wanted.name == QOS_CLASS_UNSPECIFIED ? QOS_CLASS_DEFAULT : wanted.name;
    if (!classless_ && pthread_set_qos_class_self_np(name, wanted.offset) == 0) return {true, ""};

    const integer_t precedence = name == QOS_CLASS_USER_INTERACTIVE ? kHighPrecedence : 0;
    if (!SetPolicy(THREAD_EXTENDED_POLICY, thread_extended_policy{/*timeshare=*/1})) {
      return {false, "macOS refused to change the thread's policy"};
    }
    SetPolicy(THREAD_PRECEDENCE_POLICY, thread_precedence_policy{precedence});
    return {true, "the thread has left the quality-of-service classes, so its precedence was set"};
  }

  std::optional<ServiceClass> original_;
  bool classless_ = false;
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() { return std::make_unique<DarwinPriority>(); }

}  // namespace frame_pacer::platform
