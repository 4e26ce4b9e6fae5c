#include "runtime/exec/control.h"

#include <format>

#include "runtime/exec/job.h"
#include "runtime/exec/stage_runner.h"

namespace millrace::rt {

namespace {

[[noreturn]] void raiseRejection(const Task& task, const std::string& help) {
  const Rejection& rejection = task.rejections.back();
  raise(rejection.site, "the row was rejected: " + printable(rejection.reason) + "\nhelp: " + help);
}

}  // namespace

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
  task.rejections.push_back({.row = task.row, .site = site, .reason = std::string(reason.view())});
  task.isRejecting = true;
}

void rt_end_rejection(Task& task, std::int64_t table) {
  task.isRejecting = false;
  task.rejections.back().table = table;
  if (!task.skipsBadRows(table))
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
