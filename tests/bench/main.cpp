// Runs each workload on each contender in turn, every run in a process of its own, and prints our
// figure and how the others compare. README.md has the method and the options.

#include <sys/resource.h>

#include <iostream>
#include <set>
#include <sstream>

#include <eventloop/eventloop.hpp>

#include "tests/bench/workload.hpp"
#include "tests/support/temp_dir.hpp"

using namespace bench;
using namespace eventloop;

namespace {

enum Figure { Wall, Cpu, Median, Megabytes };

struct Case {
  std::string name;
  Size size;
  Figure figure;
  const char* count_of = nullptr;  // For a figure that is not a time.
};

// Sizes in bytes are given in kB.
const std::vector<Case> usual_cases{{"timers", 10'000, Cpu},
                                    {"timers", 1'000'000, Cpu},
                                    {"timeouts", 100'000, Cpu},
                                    {"chain", 2'000'000, Cpu},
                                    {"nap", 200, Median},
                                    {"ring", 100, Wall},
                                    {"ring", 8000, Wall},
                                    {"signals", 50'000, Wall},
                                    {"nested", 20'000, Wall},
                                    {"files", 50'000, Cpu},
                                    {"big_file", 300'000, Wall},
                                    {"cold_file", 300'000, Wall},
                                    {"lines", 300'000, Wall},
                                    {"long_line", 60'000, Wall},
                                    {"echo_1", 20'000, Cpu},
                                    {"echo_100", 100'000, Cpu},
                                    {"echo_5000", 50'000, Cpu},
                                    {"echo_1mb_1", 500, Cpu},
                                    {"echo_1mb_100", 1000, Cpu},
                                    {"echo_1mb_5000", 5000, Cpu},
                                    {"small_writes", 5000, Cpu},
                                    {"idle_streams", 5000, Median, "B each"},
                                    {"accept", 10'000, Wall},
                                    {"localhost", 300, Wall},
                                    {"await", 5'000'000, Cpu},
                                    {"within", 100'000, Cpu},
                                    {"co_echo_1", 20'000, Cpu},
                                    {"co_echo_100", 100'000, Cpu},
                                    {"co_echo_1mb_1", 500, Cpu},
                                    {"co_echo_1mb_100", 1000, Cpu},
                                    {"co_idle", 5000, Median, "B each"},
                                    {"co_lines", 640'000, Cpu},
                                    {"redis_1", 100'000, Cpu},
                                    {"redis_32", 1'600'000, Cpu},
                                    {"spawn", 1000, Wall},
                                    {"spawn_512mb", 200, Wall},
                                    {"fork", 500, Wall},
                                    {"children", 1000, Wall},
                                    {"child_output", 300'000, Wall},
                                    {"conversation", 20'000, Wall},
                                    {"restart", 200, Median},
                                    {"idle_workers", 1000, Median, "wake-ups"},
                                    {"forward", 3'000'000, Wall},
                                    {"crowded", 3'000'000, Cpu},
                                    {"crowded_slow", 600'000, Cpu},
                                    {"keep", 3'000'000, Wall},
                                    {"log", 200'000, Wall},
                                    {"drift", 1000, Median},
                                    {"shutdown", 900, Cpu},
                                    {"shutdown", 9000, Cpu},
                                    {"put", 20'000, Wall},
                                    {"put_60kb", 2000, Wall},
                                    {"put_singly", 20'000, Wall},
                                    {"work", 20'000, Wall},
                                    {"work_60kb", 2000, Wall},
                                    {"work_singly", 20'000, Wall}};

const std::vector<Case> growth_cases{{"timers", 1'000'000, Cpu},      {"timeouts", 100'000, Cpu},
                                     {"watch", 1600, Wall},           {"big_file", 100'000, Wall},
                                     {"long_line", 6000, Wall},       {"children", 300, Wall},
                                     {"child_output", 100'000, Wall}, {"put", 20'000, Wall},
                                     {"work", 20'000, Wall},          {"shutdown", 900, Cpu}};

// This program is every contender but the peers.
std::map<std::string, std::string> our_own_contenders() {
  std::map<std::string, std::string> programs;
  for (const auto& [name, workload] : workloads) {
    programs[name.substr(0, name.find('/'))] = "/proc/self/exe";
  }
  return programs;
}

struct Settings {
  std::map<std::string, std::string> programs = our_own_contenders();
  std::set<std::string> names;
  int rounds = 3;
  double scale = 1;
  std::string seed = "1";
  bool growth = false;
  TempDir folder;
};

struct Measured {
  Size count = 0;
  std::array<double, 4> figures{};
};

// Empty when this contender does not do this work.
std::optional<Measured> measure(const Settings& settings, const std::string& contender,
                                const Case& work) {
  const Command command{{settings.programs.at(contender), "--run", contender + '/' + work.name,
                         std::to_string(work.size), settings.seed},
                        settings.folder.path()};
  std::stringstream line;
  EventLoop loop;
  loop.add<ProcessEvent>(command, [&](const Result<ProcessOutput>& run) {
    if (!run.value().status.ok()) {
      throw std::runtime_error(command.argv[2] + ": " + run.value().err);
    }
    line << run.value().out;
  });
  loop.run();
  Measured measured;
  line >> measured.count;
  for (double& figure : measured.figures) line >> figure;
  return line ? std::optional{measured} : std::nullopt;
}

void compare(const Settings& settings, const Case& work) {
  std::vector<double> own;
  std::map<std::string, std::vector<double>> ratios;
  double megabytes = 0;
  for (int round = 0; round < settings.rounds; ++round) {
    const Measured ours = measure(settings, "ours", work).value();
    own.push_back(ours.figures[work.figure]);
    megabytes = std::max(megabytes, ours.figures[Megabytes]);
    for (const auto& [contender, program] : settings.programs) {
      const auto theirs = contender == "ours" ? std::nullopt : measure(settings, contender, work);
      if (theirs && theirs->count != ours.count) {
        throw std::runtime_error(contender + " did other work");
      }
      if (theirs) ratios[contender].push_back(theirs->figures[work.figure] / own.back());
    }
    if (work.name == "drift") break;  // It takes ten seconds, and is an average already.
  }
  const bool is_a_count = work.count_of != nullptr;
  const char* const unit =
      is_a_count ? work.count_of : std::array{"ms wall", "ms CPU", "ms median"}[work.figure];
  std::printf("%-15s %8zu %10.3f %-9s %5.0f MB ", work.name.c_str(), work.size,
              median(own) * (is_a_count ? 1 : 1000), unit, megabytes);
  for (const auto& [contender, each] : ratios) {
    std::printf(" %s %.2fx", contender.c_str(), median(each));
  }
  std::cout << std::endl;
}

void grow(const Settings& settings, const Case& work) {
  std::vector<double> time;
  std::vector<double> memory;
  for (int round = 0; round < settings.rounds; ++round) {
    const auto small = measure(settings, "ours", work).value().figures;
    const auto large =
        measure(settings, "ours", {work.name, work.size * 10, work.figure}).value().figures;
    time.push_back(large[work.figure] / small[work.figure]);
    memory.push_back(large[Megabytes] / small[Megabytes]);
  }
  std::printf("%-13s %8zu, then ten times that: time %5.1fx, memory %5.1fx", work.name.c_str(),
              work.size, median(time), median(memory));
  std::cout << std::endl;
}

void read_argument(Settings& settings, const std::string& argument) {
  const std::string value = argument.substr(argument.find('=') + 1);
  if (argument.starts_with("--peer=")) {
    settings.programs[std::filesystem::path{value}.filename()] = std::filesystem::absolute(value);
  } else if (argument.starts_with("--rounds=")) {
    settings.rounds = std::stoi(value);
  } else if (argument.starts_with("--scale=")) {
    settings.scale = std::stod(value);
  } else if (argument.starts_with("--seed=")) {
    settings.seed = value;
  } else if (argument == "--growth") {
    settings.growth = true;
  } else if (workloads.contains("ours/" + argument)) {
    settings.names.insert(argument);
  } else {
    throw std::runtime_error(argument + " is no workload or option: see tests/bench/README.md");
  }
}

// The program that a workload needs beside ours, or "".
std::string server_for(const Case& work) {
  if (work.name.starts_with("put") || work.name.starts_with("work")) return "beanstalkd";
  return work.name.starts_with("redis") ? "redis-server" : "";
}

bool is_installed(const std::string& server) {
  bool found = false;
  EventLoop{}.run([&] {
    add<ProcessEvent>(Command{{server, "-v"}}, [&](const auto& run) { found = bool{run}; });
  });
  return found;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 5 && std::string_view{argv[1]} == "--run") return run_one(argv + 2);
  Settings settings;
  for (int i = 1; i < argc; ++i) read_argument(settings, argv[i]);
  for (Size i = 0; i < small_files; ++i) {
    settings.folder.write(small_file(i), std::string(4096, 'x'));
  }
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &descriptors);

  if (!settings.growth) {
    std::cout << "A ratio is their figure divided by ours: above 1, we are ahead.\n";
  }
  for (Case work : settings.growth ? growth_cases : usual_cases) {
    if (!settings.names.empty() && !settings.names.contains(work.name)) continue;
    work.size = static_cast<Size>(static_cast<double>(work.size) * settings.scale);
    if (const std::string server = server_for(work); !server.empty() && !is_installed(server)) {
      std::cout << work.name << ": left out, because " << server << " is not installed\n";
    } else {
      settings.growth ? grow(settings, work) : compare(settings, work);
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
