// "high" is the top quality-of-service class, and "realtime" is Mach's time-constraint policy.
// Neither needs a privilege, but two things stand in the way.
//
// A class is only a request: unless the process is an app on screen, the kernel accepts the top one
// and grants a lower one. And a thread that has once been given a Mach policy can never have a
// class again, though pthread goes on reporting its last one. So priorities are measured, never
// inferred from the class, and Mach's precedence is set wherever a class will not do.

#include <mach/mach.h>
#include <mach/thread_policy.h>
#include <pthread.h>
#include <pthread/qos.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "../restoring_priority.h"
#include "timebase.h"

namespace frame_pacer::platform {
namespace {

// Each wake is promised this much of the CPU, within this long.
constexpr Nanos kComputation = 1'000'000;
constexpr Nanos kConstraint = 2'000'000;
// What the user-interactive class gives when it is honoured. An ordinary thread has 31.
constexpr int kHighPriority = 46;

template <typename Data>
constexpr mach_msg_type_number_t kWordsIn = sizeof(Data) / sizeof(integer_t);

thread_t Self() { return pthread_mach_thread_np(pthread_self()); }

template <typename Policy>
bool SetPolicy(thread_policy_flavor_t flavor, Policy policy) {
  return thread_policy_set(Self(), flavor, reinterpret_cast<thread_policy_t>(&policy),
                           kWordsIn<Policy>) == KERN_SUCCESS;
}

// Empty unless the thread is a real-time one.
std::optional<thread_time_constraint_policy> ReadConstraint() {
  thread_time_constraint_policy policy{};
  mach_msg_type_number_t words = kWordsIn<decltype(policy)>;
  boolean_t is_default = 0;
  if (thread_policy_get(Self(), THREAD_TIME_CONSTRAINT_POLICY,
                        reinterpret_cast<thread_policy_t>(&policy), &words,
                        &is_default) != KERN_SUCCESS ||
      is_default != 0) {
    return {};
  }
  return policy;
}

struct Darwin {
  struct Scheduling {
    std::pair<qos_class_t, int> service_class;  // The class, and the offset within it.
    int priority = 0;
    int ceiling = 0;  // The highest priority that the process may have at present.
    std::optional<thread_time_constraint_policy> constraint;

    // App Nap and background jobs hold every thread down, which hides the priority that it asked
    // for.
    bool IsHeldDown() const { return ceiling < kHighPriority; }

    std::string WhyHeldDown() const {
      return "macOS holds this process to priority " + std::to_string(ceiling) +
             ", as it does in App Nap, for background jobs and for a hidden renderer";
    }
  };

  static std::optional<Scheduling> Read() {
    thread_extended_info info{};
    mach_msg_type_number_t words = kWordsIn<decltype(info)>;
    if (thread_info(Self(), THREAD_EXTENDED_INFO, reinterpret_cast<thread_info_t>(&info), &words) !=
        KERN_SUCCESS) {
      return {};
    }
    qos_class_t name = QOS_CLASS_UNSPECIFIED;
    int offset = 0;
    pthread_get_qos_class_np(pthread_self(), &name, &offset);
    // A thread can start with no class, but cannot ask for none.
    if (name == QOS_CLASS_UNSPECIFIED) name = QOS_CLASS_DEFAULT;
    return Scheduling{{name, offset}, info.pth_priority, info.pth_maxpriority, ReadConstraint()};
  }

  static Scheduling Lower(const Scheduling& one, const Scheduling& other) {
    const auto rank = [](const Scheduling& of) {
      return std::pair(of.constraint.has_value(), of.priority);
    };
    Scheduling lower = rank(other) < rank(one) ? other : one;
    lower.service_class = std::min(one.service_class, other.service_class);
    return lower;
  }

  static PriorityResult SetHigh(const Scheduling& original) {
    // A thread that came with a real-time policy is above "high" already.
    if (original.constraint) return Restore(original);
    if (const auto now = Read(); now && now->IsHeldDown()) return {false, now->WhyHeldDown()};
    if (pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0) == 0) {
      const auto now = Read();
      if (now && now->priority >= kHighPriority) return {true, ""};
    }
    PriorityResult result = SetPrecedence(std::max(original.priority, kHighPriority));
    if (!result.applied) SetClass(original);
    return result;
  }

  static PriorityResult SetRealtime(const Scheduling& original) {
    thread_time_constraint_policy policy{};
    policy.computation = static_cast<uint32_t>(Timebase().ToTicks(kComputation));
    policy.constraint = static_cast<uint32_t>(Timebase().ToTicks(kConstraint));
    policy.preemptible = 1;
    if (!SetPolicy(THREAD_TIME_CONSTRAINT_POLICY, original.constraint.value_or(policy))) {
      return {false, "macOS refused the time-constraint policy"};
    }
    // A process that is held down is given the policy, which has no effect until the hold ends.
    const auto now = Read();
    return {true, now && now->priority < kHighPriority ? now->WhyHeldDown() : ""};
  }

  static PriorityResult Restore(const Scheduling& original) {
    if (original.constraint) return SetRealtime(original);
    if (SetClass(original)) return {true, ""};
    return SetPrecedence(original.IsHeldDown() ? std::nullopt : std::optional(original.priority));
  }

  static bool SetClass(const Scheduling& scheduling) {
    const auto [name, offset] = scheduling.service_class;
    return pthread_set_qos_class_self_np(name, offset) == 0;
  }

  // Precedence counts from the process's own priority, which the thread has at a precedence of 0.
  // It stays there if there is no `priority` to aim for, or no way to measure the distance.
  static PriorityResult SetPrecedence(std::optional<int> priority) {
    if (!SetPolicy(THREAD_EXTENDED_POLICY, thread_extended_policy{/*timeshare=*/1})) {
      return {false, "macOS refused to change the thread's policy"};
    }
    SetPolicy(THREAD_PRECEDENCE_POLICY, thread_precedence_policy{0});
    if (const auto base = Read(); priority && base && !base->IsHeldDown()) {
      SetPolicy(THREAD_PRECEDENCE_POLICY, thread_precedence_policy{*priority - base->priority});
    }
    return {true,
            "no quality-of-service class could give this priority, so Mach's precedence was set"};
  }
};

}  // namespace

std::unique_ptr<ThreadPriority> MakeThreadPriority() {
  return std::make_unique<RestoringPriority<Darwin>>();
}

void RaiseOwnThread() { MakeThreadPriority()->Set(Priority::kHigh); }

}  // namespace frame_pacer::platform
