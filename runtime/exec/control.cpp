#include "runtime/exec/control.h"

#include <pthread.h>

#include <format>

#include "runtime/exec/job.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/memory/memory_limit.h"

namespace millrace::rt {

namespace {

[[noreturn]] void raiseRejection(const Task& task, const std::string& help) {
  const Rejection& rejection = task.rejections.back();
  raise(rejection.site, "the row was rejected: " + printable(rejection.row.reason) + "\nhelp: " + help);
}

const char* lowestSafeStackAddress() {
  // Room for the frames of one generated function and the runtime's own, which are not checked.
  constexpr std::size_t kReserve = std::size_t{512} << 10;
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) throw JobError("cannot find the thread's stack");
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return static_cast<const char*>(lowest) + kReserve;
}

}  // namespace

JobError outOfMemory(Site site) {
  return JobError(
      "out of memory: this job may use " + std::to_string(memoryLimit() >> 20) +
          " MiB\nhelp: tables spill to disk, but the lists, sets, dicts and strings of a script must fit in `--memory`",
      site);
}

void guardStack(Task& task) {
  thread_local const char* const limit = lowestSafeStackAddress();
  task.stackLimit = limit;
}

void raiseTooDeep(Site site) {
  raise(site, std::format("recursion is too deep\nhelp: calls can nest {} deep at most; is there a case that ends it?",
                          kDeepestRecursion));
}

void raiseCancelled() { throw Cancelled(); }

void raiseEnoughRows() { throw EnoughRows(); }

void growScratch(Task& task, std::int64_t size) { task.scratch = Block(2 * static_cast<std::size_t>(size) + kPadding); }

void rt_raise_overflow(Site site, std::int64_t left, std::int64_t operation, std::int64_t right) {
  raise(site,
        std::format("integer overflow: {} {} {} does not fit in 64 bits", left, static_cast<char>(operation), right));
}

void rt_raise_null(Site site, Str what) {
  raise(site, std::format("{} cannot be null\nhelp: give a fallback with `??`, or test with `is null` first",
                          printable(what.view())));
}

void rt_raise_missing_key(Site site, Str key, bool isText) {
  const std::string shown = showValue(key.view());
  raise(site, std::format("the dict has no key {}\nhelp: `get(key, default)` gives a fallback",
                          isText ? shown : shown.substr(1, shown.size() - 2)));
}

void rt_print(Task& task, Str text) {
  if (task.job != nullptr) {
    task.job->console.write(text.view());
  } else if (!task.isMuted) {
    task.printed += text.view();
  }
}

void rt_reject(Task& task, Site site, Str reason) {
  task.rejections.push_back({.row = task.locate ? task.locate() : BadRow(), .site = site});
  task.rejections.back().row.reason = reason.view();
  task.isRejecting = true;
}

void rt_end_rejection(Task& task, std::int64_t table) {
  task.isRejecting = false;
  Rejection& rejection = task.rejections.back();
  rejection.table = rejection.row.read.value_or(table);
  if (!task.skipsBadRows(rejection.table))
    raiseRejection(task, "to skip such rows and count them, pass on_error=\"skip\" to `read`");
}

void rt_refuse_rejection(Task& task) {
  raiseRejection(task,
                 "only a mapper, `filter`, `select` or `derive` can skip a row, and only one that comes from a `read`");
}

void rt_counter(Task& task, Site site, Str name, std::int64_t amount) {
  if (task.isMuted) return;
  withSite(site, [&] { (task.job != nullptr ? task.job->counters : task.counters).add(name.view(), amount); });
}

std::int64_t rt_counter_value(Task& task, Site site, Str name) {
  if (task.job == nullptr)
    raise(site, "`counter_value` works only in top-level code\nhelp: read it into a `let` first");
  return withSite(site, [&] {
    if (Distributor* distributor = task.job->options.distributor) distributor->beforeCounterValue();
    return task.job->counters.valueOf(name.view());
  });
}

}  // namespace millrace::rt
