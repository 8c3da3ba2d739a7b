// The jobs that a client has been assigned and has not yet given back. When a connection is lost
// their ids go stale: a restarted server counts from 1 again, so "delete 1" could hit any job.
//
//   const JobId id = held.take(id_on_server, body);
//   held.connection_lost();
//   held.is_stale(id);  // True, unless that same job is assigned to us again.
#pragma once

#include <string_view>
#include <unordered_map>

#include "eventloop/beanstalk/types.hpp"

namespace eventloop::beanstalk {

class HeldJobs {
 public:
  // Gives the id for the caller to use. That is the server's, unless the caller may still be using
  // the same number for a different, stale job.
  JobId take(JobId on_server, std::string_view body) {
    const Held job{on_server, std::hash<std::string_view>{}(body)};
    JobId id = on_server;
    while (is_stale(id) && stale_.at(id).body_hash != job.body_hash) id += JobId{1} << 48U;
    stale_.erase(id);
    held_[id] = job;
    return id;
  }

  void give_back(JobId id) { held_.erase(id); }
  void connection_lost() { stale_.merge(held_); }

  bool empty() const { return held_.empty(); }
  bool is_stale(JobId id) const { return stale_.contains(id); }
  JobId on_server(JobId id) const { return held_.contains(id) ? held_.at(id).on_server : id; }

 private:
  struct Held {
    JobId on_server;
    std::size_t body_hash;
  };

  std::unordered_map<JobId, Held> held_;
  std::unordered_map<JobId, Held> stale_;
};

}  // namespace eventloop::beanstalk
