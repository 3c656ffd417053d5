// The little of macOS's API that native/darwin/priority.cc uses, so that it compiles on Linux.
// priority_test.cc defines the functions, and the linter checks that file against Apple's headers.

#pragma once

#include <pthread.h>

#include <cstdint>

using integer_t = int;
using boolean_t = int;
using kern_return_t = int;
using mach_port_t = unsigned;
using thread_t = mach_port_t;
using mach_msg_type_number_t = unsigned;
using thread_flavor_t = unsigned;
using thread_policy_flavor_t = unsigned;
using thread_policy_t = integer_t*;
using thread_info_t = integer_t*;

constexpr kern_return_t KERN_SUCCESS = 0;
constexpr kern_return_t KERN_FAILURE = 5;
constexpr thread_policy_flavor_t THREAD_EXTENDED_POLICY = 1;
constexpr thread_policy_flavor_t THREAD_TIME_CONSTRAINT_POLICY = 2;
constexpr thread_policy_flavor_t THREAD_PRECEDENCE_POLICY = 3;
constexpr thread_flavor_t THREAD_EXTENDED_INFO = 5;

enum qos_class_t : unsigned {
  QOS_CLASS_UNSPECIFIED = 0x00,
  QOS_CLASS_UTILITY = 0x11,
  QOS_CLASS_DEFAULT = 0x15,
  QOS_CLASS_USER_INITIATED = 0x19,
  QOS_CLASS_USER_INTERACTIVE = 0x21,
};

struct thread_extended_policy {
  boolean_t timeshare;
};

struct thread_precedence_policy {
  integer_t importance;
};

struct thread_time_constraint_policy {
  uint32_t period;
  uint32_t computation;
  uint32_t constraint;
  boolean_t preemptible;
};

struct thread_extended_info {
  int32_t pth_priority;
  int32_t pth_maxpriority;
};

struct mach_timebase_info_data_t {
  uint32_t numer;
  uint32_t denom;
};

kern_return_t mach_timebase_info(mach_timebase_info_data_t* info);
mach_port_t pthread_mach_thread_np(pthread_t thread);
int pthread_get_qos_class_np(pthread_t thread, qos_class_t* name, int* offset);
int pthread_set_qos_class_self_np(qos_class_t name, int offset);
kern_return_t thread_info(thread_t thread, thread_flavor_t flavor, thread_info_t info,
                          mach_msg_type_number_t* words);
kern_return_t thread_policy_get(thread_t thread, thread_policy_flavor_t flavor,
                                thread_policy_t policy, mach_msg_type_number_t* words,
                                boolean_t* is_default);
kern_return_t thread_policy_set(thread_t thread, thread_policy_flavor_t flavor,
                                thread_policy_t policy, mach_msg_type_number_t words);
