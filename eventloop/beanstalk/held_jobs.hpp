// The jobs that a client has been assigned. When a connection is lost their ids go stale: a
// restarted server counts from 1 again, so "delete 1" could hit any job.
//
//   const Job job = held.take(id_on_server, body);
//   held.connection_lost();
//   held.is_stale(job.id);  // True, unless that same job is assigned to us again.
#pragma once

#include <unordered_map>

#include "eventloop/beanstalk/types.hpp"

namespace eventloop::beanstalk {

class HeldJobs {
 public:
  // The job's id is the server's, unless the caller may still be using the same number for a
  // different job, which it held when a connection was lost.
  Job take(JobId on_server, std::string body) {
    const std::size_t hash = std::hash<std::string>{}(body);
    JobId id = on_server;
    while (lost_.contains(id) && lost_.at(id) != hash) id += JobId{1} << 48U;
    if (id != on_server) aliases_[id] = on_server;
    lost_.erase(id);
    held_[id] = hash;
    return {id, std::move(body)};
  }

  void give_back(JobId id) { held_.erase(id); }
  bool empty() const { return held_.empty(); }
  JobId on_server(JobId id) const { return aliases_.contains(id) ? aliases_.at(id) : id; }

  void connection_lost() {
    lost_.merge(held_);
    has_lost_a_connection_ = true;
  }

  // Any id could date from before, except that of a job which has been assigned since.
  bool is_stale(JobId id) const { return has_lost_a_connection_ && !held_.contains(id); }

 private:
  std::unordered_map<JobId, std::size_t> held_;  // With a hash of the body.
  std::unordered_map<JobId, std::size_t> lost_;
  std::unordered_map<JobId, JobId> aliases_;
  bool has_lost_a_connection_ = false;
};

}  // namespace eventloop::beanstalk
