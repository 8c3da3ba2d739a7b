// A client, and a way to write its calls one after another in a test.
#pragma once

#include "tests/support/server.hpp"
#include "tests/support/test.hpp"

using beanstalk::Error;
using beanstalk::Job;
using beanstalk::JobId;
using beanstalk::Stats;
using MaybeJob = std::optional<Job>;

// A callback that keeps its result, and fails the test if it is called twice.
template <class T>
class Answer {
 public:
  void operator()(Result<T> result) const {
    EXPECT_FALSE(arrived()) << "answered twice";
    *result_ = std::move(result);
  }

  bool arrived() const { return result_->has_value(); }
  auto value() const { return result_->value().value(); }
  std::error_code code() const { return result_->value() ? std::error_code{} : error().code(); }
  std::system_error error() const { return result_->value().error(); }

 private:
  std::shared_ptr<std::optional<Result<T>>> result_ = std::make_shared<std::optional<Result<T>>>();
};

struct WithClient : testing::Test {
  // Makes one call, handing it a callback, and runs the loop until that has been called.
  template <class T, class Call>
  Answer<T> ask(const Call& call) {
    Answer<T> answer;
    call(answer);
    run_until(loop, [&] { return answer.arrived(); });
    return answer;
  }

  JobId put(const std::string& body, const beanstalk::JobOptions& options = {}) {
    return ask<JobId>([&](auto then) { client->queue(body, options, then); }).value();
  }
  Job take() {
    return ask<Job>([&](auto then) { client->assign(then); }).value();
  }
  std::error_code finish(JobId id) {
    return ask<void>([&](auto then) { client->finish(id, then); }).code();
  }
  Stats job_stats(JobId id) {
    return *ask<std::optional<Stats>>([&](auto then) { client->get_job_stats(id, then); }).value();
  }
  Stats server_stats() {
    return ask<Stats>([&](auto then) { client->get_server_stats(then); }).value();
  }

  // Ends a client that the test had no use for, which the loop would otherwise remark on.
  void TearDown() override {
    if (client) client->cancel();
  }

  EventLoop loop;
  std::shared_ptr<beanstalk::Client> client;
};

struct WithServer : WithClient {
  WithServer() { client = loop.add<beanstalk::Client>(server.address()); }

  Server server;
};
