#include "runtime/plugins/mongodb/lease.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <mutex>

#include "runtime/storage/file_descriptor.h"

namespace millrace::rt::mongo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kBeat = 3s;
constexpr auto kSilenceOfTheDead = 60s;
constexpr auto kLongestRiskyWait = 30min;
constexpr std::uint32_t kDuplicateKey = 11000;

/// The same for processes that can see each other.
std::string machine() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code error;
  const std::string processes = std::filesystem::read_symlink("/proc/self/ns/pid", error);
  return boot.empty() || error ? clientName() : boot + processes;
}

Document ownership() { return {{"client", clientName()}, {"machine", machine()}, {"process", std::int64_t{getpid()}}}; }
Document ownLease() { return {{"_id", "lease"}, {"client", clientName()}}; }

bool hasDiedHere(const Document& lease) {
  return lease.text("machine") == machine() && getpgid(static_cast<pid_t>(lease.number("process"))) < 0 &&
         errno == ESRCH;
}

}  // namespace

Lease::Lease(const Server& server, const std::function<void()>& onWait, bool holdsOthers)
    : server_(server), collection_(server.address().collection + ".millrace-lease") {
  const Clock::time_point start = Clock::now();
  Clock::time_point lastChange = start;
  Document seen;
  while (!tryToMake()) {
    const std::vector<Document> found = server_.findAll(collection_, {});
    if (found.empty()) continue;
    const Document& lease = found.front();
    if (lease.text("client") == clientName())
      failTo("write", server_.address().name, "this job writes it under another address too");
    if (lease.bytes() != seen.bytes()) lastChange = Clock::now();
    const bool isDead = hasDiedHere(lease) || Clock::now() - lastChange > kSilenceOfTheDead;
    if (isDead && !server_.isWorkingFor(lease.text("client")) &&
        update({{"client", lease.text("client")}, {"beats", lease.number("beats")}}, {{"$set", ownership()}})) {
      takeBack(lease);
      break;
    }
    if (!isDead && seen.empty()) onWait();
    if (holdsOthers && Clock::now() - start > kLongestRiskyWait)
      failTo("write", server_.address().name,
             "another job has had it for 30 minutes, and may be waiting for an output that this one has");
    seen = lease;
    std::this_thread::sleep_for(50ms);
  }
  heart_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any never;
         !never.wait_for(lock, stop, kBeat, [&] { return stop.stop_requested(); });) {
      try {
        if (!update(ownLease(), {{"$inc", Document{{"beats", 1}}}})) return;
      } catch (const ServerError&) {
        // The job meets that error itself, or else finds out before it commits whether it has lost the lease.
        continue;
      }
    }
  });
}

Lease::~Lease() {
  heart_ = {};
  try {
    for (const Document& lease : server_.findAll(collection_, ownLease())) {
      if (isUnfinished_) takeBack(lease);
      server_.drop(collection_);
    }
  } catch (const ServerError&) {
    // The next job takes it over.
    return;
  }
}

bool Lease::tryToMake() const {
  const Document lease = ownership().add("_id", "lease").add("beats", std::int64_t{0});
  try {
    server_.write(collection_, true, [&](mongoc_bulk_operation_t* bulk, bson_error_t* error) {
      return mongoc_bulk_operation_insert_with_opts(bulk, lease.get(), nullptr, error);
    });
    return true;
  } catch (const ServerError& error) {
    if (error.code != kDuplicateKey) throw;
    return false;
  }
}

bool Lease::update(const Document& expected, const Document& change) const {
  return server_
             .write(collection_, true,
                    [&](mongoc_bulk_operation_t* bulk, bson_error_t* error) {
                      return mongoc_bulk_operation_update_one_with_opts(bulk, expected.get(), change.get(), nullptr,
                                                                        error);
                    })
             .number("nMatched") == 1;
}

void Lease::takeBack(const Document& lease) const {
  const Document ids = lease.part("unfinished");
  if (!ids.find("from") || !ids.find("to")) return;
  const Document appended{{"_id", Document{{"$gte", *ids.find("from")}, {"$lt", *ids.find("to")}}}};
  server_.write(server_.address().collection, true, [&](mongoc_bulk_operation_t* bulk, bson_error_t* error) {
    return mongoc_bulk_operation_remove_many_with_opts(bulk, appended.get(), nullptr, error);
  });
}

void Lease::setUnfinished(const std::optional<std::pair<bson_oid_t, bson_oid_t>>& ids) {
  isUnfinished_ = isUnfinished_ || ids;
  const Document range = ids ? Document{{"from", ids->first}, {"to", ids->second}} : Document();
  if (!update(ownLease(), {{"$set", Document{{"unfinished", range}}}, {"$inc", Document{{"beats", 1}}}}))
    failTo("write", server_.address().name,
           "this job was silent for a minute, and another has taken over\nhelp: run it again");
  isUnfinished_ = ids.has_value();
}

}  // namespace millrace::rt::mongo
