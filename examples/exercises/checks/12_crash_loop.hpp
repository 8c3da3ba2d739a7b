// The check for ../12_crash_loop.cpp, which includes it.

#include "expect.hpp"

struct Run {
  Duration lasts;
  ExitStatus status{.code = 1};
};

struct Patient {
  std::vector<Run> runs;  // The last is repeated.
  std::string wanted;     // The waits between them.
  std::string waits{};
  std::size_t started = 0;
  TimePoint exited{};
};

// They are all supervised at once. Each name says what that worker does.
std::map<std::string, Patient> patients{
    {"always fails at once", {{{0s}}, "1000 ms, 2000 ms, 4000 ms, 8000 ms, "}},
    {"fails twice, then exits with 0", {{{3s}, {59s}, {5s, {.code = 0}}}, "1000 ms, 2000 ms, "}},
    {"is killed by a signal, then exits with 0",
     {{{1s, {.signal = 9}}, {1s, {.code = 0}}}, "1000 ms, "}},
    {"always fails, but its fourth run lasts a minute",
     {{{2s}, {2s}, {2s}, {1min}, {2s}},
      "1000 ms, 2000 ms, 4000 ms, 1000 ms, 2000 ms, 4000 ms, 8000 ms, "}}};

void run_worker(const std::string& name, const OnExit& on_exit) {
  EventLoop& loop = EventLoop::current();
  Patient& patient = patients.at(name);
  if (patient.started > 0) patient.waits += in_ms(loop.now() - patient.exited) + ", ";
  expect(patient.started < 12, "A worker that " + name +
                                   " is still being started, after waits of\n" + patient.waits +
                                   "...");
  const Run run = patient.runs[std::min(patient.started++, patient.runs.size() - 1)];
  patient.exited = loop.now() + run.lasts;
  loop.add<TimerEvent>(run.lasts, [on_exit, run] { on_exit(run.status, run.lasts); });
}

int main() {
  std::vector<std::unique_ptr<Supervisor>> supervisors;
  EventLoop loop{Time::Virtual};
  loop.run([&] {
    for (const auto& entry : patients) {
      supervisors.push_back(std::make_unique<Supervisor>(entry.first));
      supervisors.back()->start();
    }
  });
  for (const auto& [name, patient] : patients) {
    expect_same("The waits for a worker that " + name, patient.wanted, patient.waits);
  }
  return solved();
}
