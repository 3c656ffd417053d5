// Runs native/darwin/priority.cc against a model of how macOS schedules one thread. The rules come
// from xnu's thread_policy.c, task_policy.c and pthread_workqueue.c.

#include <mach/mach.h>
#include <mach/mach_time.h>
#include <mach/thread_policy.h>
#include <pthread/qos.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "../../native/two_copies.h"

namespace {

constexpr int kUsualPriority = 31;
constexpr int kUsualCeiling = 63;
constexpr int kAppNapCeiling = 4;
constexpr int kRealtimePriority = 97;

struct Model {
  // The process: the best class that it is granted, and the range of its priorities.
  qos_class_t best_class;
  int process_priority = kUsualPriority;
  int ceiling = kUsualCeiling;
  // The thread. pthread reports `name` even when the kernel has dropped the class.
  qos_class_t name = QOS_CLASS_USER_INTERACTIVE;
  bool has_class = true;
  int importance = 0;
  std::optional<thread_time_constraint_policy> constraint = std::nullopt;
  bool refuses_policies = false;

  int Priority() const {
    if (constraint && ceiling > kAppNapCeiling) return kRealtimePriority;
    if (!has_class) return std::min(std::min(process_priority, ceiling) + importance, ceiling);
    const qos_class_t granted = std::min(name, best_class);
    if (granted == QOS_CLASS_USER_INTERACTIVE) return std::min(47, ceiling);
    if (granted == QOS_CLASS_USER_INITIATED) return std::min(37, ceiling);
    return std::min(granted == QOS_CLASS_UTILITY ? 20 : kUsualPriority, ceiling);
  }
};

constexpr Model kFrontApp{QOS_CLASS_USER_INTERACTIVE};
constexpr Model kDaemon{QOS_CLASS_USER_INITIATED};
constexpr Model kTerminal{QOS_CLASS_DEFAULT};

Model model = kTerminal;

}  // namespace

kern_return_t mach_timebase_info(mach_timebase_info_data_t* info) {
  *info = {125, 3};
  return KERN_SUCCESS;
}

mach_port_t pthread_mach_thread_np(pthread_t) { return 1; }

int pthread_get_qos_class_np(pthread_t, qos_class_t* name, int* offset) {
  *name = model.name;
  *offset = 0;
  return 0;
}

int pthread_set_qos_class_self_np(qos_class_t name, int) {
  if (name == QOS_CLASS_UNSPECIFIED) return EINVAL;
  if (!model.has_class) return EPERM;
  model.name = name;
  return 0;
}

kern_return_t thread_info(thread_t, thread_flavor_t flavor, thread_info_t data,
                          mach_msg_type_number_t* words) {
  CHECK(flavor == THREAD_EXTENDED_INFO && *words * sizeof(int) == sizeof(thread_extended_info));
  auto& info = *reinterpret_cast<thread_extended_info*>(data);
  info.pth_priority = model.Priority();
  info.pth_maxpriority = model.ceiling;
  return KERN_SUCCESS;
}

kern_return_t thread_policy_get(thread_t, thread_policy_flavor_t flavor, thread_policy_t data,
                                mach_msg_type_number_t* words, boolean_t* is_default) {
  CHECK(flavor == THREAD_TIME_CONSTRAINT_POLICY && *words == 4 && *is_default == 0);
  if (model.constraint) *reinterpret_cast<thread_time_constraint_policy*>(data) = *model.constraint;
  *is_default = model.constraint ? 0 : 1;
  return KERN_SUCCESS;
}

kern_return_t thread_policy_set(thread_t, thread_policy_flavor_t flavor, thread_policy_t data,
                                mach_msg_type_number_t words) {
  CHECK(words == (flavor == THREAD_TIME_CONSTRAINT_POLICY ? 4 : 1));
  if (model.refuses_policies) return KERN_FAILURE;
  model.has_class = false;
  if (flavor == THREAD_PRECEDENCE_POLICY) model.importance = *data;
  if (flavor == THREAD_EXTENDED_POLICY) model.constraint.reset();
  if (flavor == THREAD_TIME_CONSTRAINT_POLICY) {
    model.constraint = *reinterpret_cast<thread_time_constraint_policy*>(data);
  }
  return KERN_SUCCESS;
}

namespace {

using frame_pacer::Priority;
using frame_pacer::platform::MakeThreadPriority;
using frame_pacer::platform::ThreadPriority;

// Sets a level that must be granted, and returns the priority that the thread then has.
int After(ThreadPriority& priority, Priority level) {
  CHECK(priority.Set(level).applied);
  return model.Priority();
}

// Calls `body` with each kind of process, niced or not, and each class that a thread can start in.
template <typename Body>
void ForEveryStart(Body body) {
  for (Model start : {kFrontApp, kDaemon, kTerminal}) {
    for (const qos_class_t name : {QOS_CLASS_USER_INTERACTIVE, QOS_CLASS_DEFAULT, QOS_CLASS_UTILITY,
                                   QOS_CLASS_UNSPECIFIED}) {
      for (const int nice : {0, 5}) {
        start.name = name;
        start.has_class = name != QOS_CLASS_UNSPECIFIED;
        start.process_priority = kUsualPriority - nice;
        model = start;
        body(start);
      }
    }
  }
}

void HighRaisesEveryKindOfProcess() {
  ForEveryStart([](const Model& start) {
    const auto priority = MakeThreadPriority();
    CHECK(After(*priority, Priority::kHigh) >= 46);
    CHECK(After(*priority, Priority::kNormal) == start.Priority());
  });
}

void NormalAfterRealtimeRestoresWhatWasMeasured() {
  ForEveryStart([](const Model& start) {
    const auto priority = MakeThreadPriority();
    CHECK(After(*priority, Priority::kRealtime) == kRealtimePriority);
    CHECK(After(*priority, Priority::kNormal) == start.Priority());
    CHECK(After(*priority, Priority::kRealtime) == kRealtimePriority);
    CHECK(After(*priority, Priority::kHigh) == std::max(46, start.Priority()));
    CHECK(After(*priority, Priority::kNormal) == start.Priority());
  });
}

void AnAppOnScreenKeepsItsClass() {
  model = kFrontApp;
  model.name = QOS_CLASS_DEFAULT;
  const auto priority = MakeThreadPriority();
  CHECK(priority->Set(Priority::kHigh).reason.empty());
  CHECK(priority->Set(Priority::kNormal).reason.empty());
  CHECK(model.has_class && model.name == QOS_CLASS_DEFAULT);
}

void HighIsRefusedInAppNap() {
  model = kFrontApp;
  model.name = QOS_CLASS_DEFAULT;
  model.ceiling = kAppNapCeiling;
  const auto result = MakeThreadPriority()->Set(Priority::kHigh);
  CHECK(!result.applied && result.reason.find("App Nap") != std::string::npos);
  CHECK(model.has_class && model.name == QOS_CLASS_DEFAULT);
}

void RealtimeSaysWhenItIsHeldDown() {
  model = kFrontApp;
  CHECK(MakeThreadPriority()->Set(Priority::kRealtime).reason.empty());
  model = kFrontApp;
  model.ceiling = kAppNapCeiling;
  const auto result = MakeThreadPriority()->Set(Priority::kRealtime);
  CHECK(result.applied && result.reason.find("to priority 4") != std::string::npos);
}

void AppNapLeavesNoTrace() {
  for (const int at_raise : {kUsualCeiling, kAppNapCeiling}) {
    for (const int at_restore : {kUsualCeiling, kAppNapCeiling}) {
      model = kTerminal;
      const auto priority = MakeThreadPriority();
      model.ceiling = at_raise;
      After(*priority, Priority::kRealtime);
      model.ceiling = at_restore;
      After(*priority, Priority::kNormal);
      model.ceiling = kUsualCeiling;
      CHECK(model.Priority() == kUsualPriority);
    }
  }
}

void ARefusalChangesNothing() {
  for (const Priority level : {Priority::kHigh, Priority::kRealtime}) {
    model = kTerminal;
    model.name = QOS_CLASS_UTILITY;
    model.refuses_policies = true;
    const auto result = MakeThreadPriority()->Set(level);
    CHECK(!result.applied && !result.reason.empty());
    CHECK(model.has_class && model.name == QOS_CLASS_UTILITY);
  }
}

void TheHostsRealtimePolicySurvives() {
  model = kFrontApp;
  model.has_class = false;
  model.constraint = {1000, 2000, 3000, 1};
  const auto priority = MakeThreadPriority();
  for (const Priority level : {Priority::kHigh, Priority::kRealtime, Priority::kNormal}) {
    After(*priority, level);
    CHECK(model.constraint && model.constraint->period == 1000);
  }
}

void TwoCopiesRestoreTheOriginal() {
  ForEveryStart([](const Model& start) {
    frame_pacer::ForEveryOrderOfTwoCopies([&] { model = start; },
                                          [&] { CHECK(model.Priority() == start.Priority()); });
  });
}

void OurOwnThreadStaysRaised() {
  ForEveryStart([](const Model&) {
    frame_pacer::platform::RaiseOwnThread();
    const auto priority = MakeThreadPriority();
    After(*priority, Priority::kRealtime);
    CHECK(After(*priority, Priority::kNormal) >= 46);
  });
}

}  // namespace

int main() {
  RUN(HighRaisesEveryKindOfProcess);
  RUN(NormalAfterRealtimeRestoresWhatWasMeasured);
  RUN(AnAppOnScreenKeepsItsClass);
  RUN(HighIsRefusedInAppNap);
  RUN(RealtimeSaysWhenItIsHeldDown);
  RUN(AppNapLeavesNoTrace);
  RUN(ARefusalChangesNothing);
  RUN(TheHostsRealtimePolicySurvives);
  RUN(TwoCopiesRestoreTheOriginal);
  RUN(OurOwnThreadStaysRaised);
}
