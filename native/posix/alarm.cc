// A condition variable needs no file descriptor, so this works even when none is left. It is not
// std::condition_variable, because older libraries time that by the wall clock.

#include <pthread.h>

#include "timespec.h"

namespace frame_pacer::platform {
namespace {

class ConditionAlarm final : public Alarm {
 public:
  ConditionAlarm() {
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0) return;
    ready_ = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
             pthread_cond_init(&condition_, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
  }

  ~ConditionAlarm() override {
    if (ready_) pthread_cond_destroy(&condition_);
    pthread_mutex_destroy(&mutex_);
  }

  bool ready() const { return ready_; }

  void WaitUntil(Nanos deadline) override {
    pthread_mutex_lock(&mutex_);
    if (!interrupted_ && deadline == kNever) {
      pthread_cond_wait(&condition_, &mutex_);
    } else if (!interrupted_) {
      const timespec time = ToTimespec(deadline);
      pthread_cond_timedwait(&condition_, &mutex_, &time);
    }
    interrupted_ = false;
    pthread_mutex_unlock(&mutex_);
  }

  void Interrupt() override {
    pthread_mutex_lock(&mutex_);
    interrupted_ = true;
    pthread_mutex_unlock(&mutex_);
    pthread_cond_signal(&condition_);
  }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition_{};
  bool ready_ = false;
  bool interrupted_ = false;
};

}  // namespace

std::unique_ptr<Alarm> MakeAlarm() {
  auto alarm = std::make_unique<ConditionAlarm>();
  if (!alarm->ready()) return nullptr;
  return alarm;
}

}  // namespace frame_pacer::platform
