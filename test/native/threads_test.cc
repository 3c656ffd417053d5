// TimerThread and the platform layer in real time, raced for the sanitizers to watch. A wait that
// never ends is caught by the runner's time limit.

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>
#include <vector>

#include "../../native/spin.h"
#include "../../native/timer_thread.h"
#include "check.h"

namespace frame_pacer {
namespace {

using platform::Now;

constexpr Nanos kMs = 1'000'000;
constexpr Nanos kHour = 3'600'000 * kMs;

void Sleep(Nanos span) { platform::MakeSleeper()->SleepUntil(Now() + span); }

template <typename Condition>
void Await(Condition condition) {
  while (!condition()) Sleep(kMs / 10);
}

// Runs `body` on several threads at once, each with its own random numbers.
template <typename Body>
void Race(Body body) {
  constexpr unsigned kThreads = 4;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (unsigned seed = 1; seed <= kThreads; ++seed) {
    threads.emplace_back([&body, seed] {
      std::minstd_rand random(seed);
      body([&random](Nanos bound) { return static_cast<Nanos>(random()) % bound; });
    });
  }
  for (auto& thread : threads) thread.join();
}

// Comes first, so that the threads race to calibrate.
void SpinsAreNeverEarly() {
  Race([](auto below) {
    for (int round = 0; round < 200; ++round) {
      const Nanos deadline = Now() + below(kMs / 10);
      SpinUntil(deadline);
      CHECK(Now() >= deadline);
    }
  });
}

void TimerFiresOnceForEachDeadlineAndNeverEarly() {
  std::atomic<int> calls = 0;
  std::atomic<Nanos> deadline = 0;
  const auto timer = TimerThread::Start([&] {
    CHECK(Now() >= deadline);
    ++calls;
  });
  for (int round = 1; round <= 300; ++round) {
    timer->SetDeadline(Now() + kHour);
    deadline = Now() + (round % 10 - 2) * kMs / 20;
    timer->SetDeadline(deadline);
    Await([&] { return calls >= round; });
    CHECK(calls == round);
  }
}

void TimerLosesNoDeadlineAfterRacingOrders() {
  std::atomic<Nanos> fired_at = 0;
  const auto timer = TimerThread::Start([&] { fired_at = Now(); });
  Race([&](auto below) {
    for (int round = 0; round < 5000; ++round) {
      timer->SetDeadline(below(4) == 0 ? kNever : Now() + below(kMs / 50));
      if (below(100) == 0) timer->SetPriority(static_cast<Priority>(below(3)));
    }
  });
  const Nanos deadline = Now() + kMs;
  timer->SetDeadline(deadline);
  Await([&] { return fired_at >= deadline; });
}

void TimerCanBeSetFromItsOwnCall() {
  std::atomic<int> calls = 0;
  std::unique_ptr<TimerThread> timer;
  timer = TimerThread::Start([&] {
    if (calls + 1 < 1000) timer->SetDeadline(Now());
    ++calls;
  });
  timer->SetDeadline(0);
  Await([&] { return calls == 1000; });
}

// A call that outlived the timer would write to freed memory.
void TimerCanBeDestroyedAtAnyMoment() {
  Race([](auto below) {
    for (int round = 0; round < 150; ++round) {
      const auto calls = std::make_unique<int>(0);
      auto timer = TimerThread::Start([&count = *calls] { ++count; });
      timer->SetDeadline(Now() + (below(4) == 0 ? kHour : below(kMs / 5)));
      if (below(4) > 0) Sleep(below(kMs / 5));
      timer.reset();
      CHECK(*calls <= 1);
    }
  });
}

void TimerIsNullWhenNoThreadCanBeHad() {
  pthread_attr_t usual, impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  CHECK(TimerThread::Start([] {}) == nullptr);
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&impossible);
  pthread_attr_destroy(&usual);
}

void AlarmLosesNoInterrupt() {
  constexpr int kRounds = 2000;
  const auto ping = platform::MakeAlarm();
  const auto pong = platform::MakeAlarm();
  std::atomic<int> turn = 0;
  const auto play = [&](int first, platform::Alarm& own, platform::Alarm& other) {
    for (int next = first; next < kRounds; next += 2) {
      while (turn != next) own.WaitUntil(first == 0 ? kNever : Now() + kHour);
      ++turn;
      other.Interrupt();
    }
  };
  std::thread partner([&] { play(1, *pong, *ping); });
  play(0, *ping, *pong);
  partner.join();
  CHECK(turn == kRounds);
}

void WaitsForThePastReturn() {
  for (const Nanos past : {INT64_MIN, Nanos{-1}, Nanos{0}, Now()}) {
    platform::MakeSleeper()->SleepUntil(past);
    platform::MakeAlarm()->WaitUntil(past);
  }
}

void SleepOutlastsSignals() {
  std::signal(SIGUSR2, [](int) {});
  std::atomic<bool> woke = false;
  std::thread storm([&woke, sleeper = pthread_self()] {
    Await([&] { return pthread_kill(sleeper, SIGUSR2) != 0 || woke; });
  });
  const Nanos deadline = Now() + 50 * kMs;
  platform::MakeSleeper()->SleepUntil(deadline);
  CHECK(Now() >= deadline);
  woke = true;
  storm.join();
}

void ThreadsAreLeftAsTheyWereFound() {
  Race([](auto below) {
    const auto slack = static_cast<int>(1000 + below(100'000));
    prctl(PR_SET_TIMERSLACK, static_cast<unsigned long>(slack), 0UL, 0UL, 0UL);
    Sleep(kMs);
    CHECK(prctl(PR_GET_TIMERSLACK, 0UL, 0UL, 0UL, 0UL) == slack);

    const int nice = getpriority(PRIO_PROCESS, 0);
    const auto priority = platform::MakeThreadPriority();
    for (int round = 0; round < 20; ++round) priority->Set(static_cast<Priority>(below(3)));
    CHECK(priority->Set(Priority::kNormal).applied);
    CHECK(getpriority(PRIO_PROCESS, 0) == nice);
    CHECK((sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) == SCHED_OTHER);
  });
}

}  // namespace
}  // namespace frame_pacer

int main() {
  using namespace frame_pacer;
  RUN(SpinsAreNeverEarly);
  RUN(TimerFiresOnceForEachDeadlineAndNeverEarly);
  RUN(TimerLosesNoDeadlineAfterRacingOrders);
  RUN(TimerCanBeSetFromItsOwnCall);
  RUN(TimerCanBeDestroyedAtAnyMoment);
  RUN(TimerIsNullWhenNoThreadCanBeHad);
  RUN(AlarmLosesNoInterrupt);
  RUN(WaitsForThePastReturn);
  RUN(SleepOutlastsSignals);
  RUN(ThreadsAreLeftAsTheyWereFound);
}
