#include "runtime/memory/large_stack.h"

#include <pthread.h>

#include <cstddef>
#include <future>
#include <system_error>

namespace millrace::rt {

void runOnLargeStack(const std::function<void()>& work) {
  using Task = std::packaged_task<void()>;
  Task task(work);
  const auto run = [](void* started) -> void* {
    (*static_cast<Task*>(started))();
    return nullptr;
  };

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kLargeStackBytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  pthread_join(thread, nullptr);
  task.get_future().get();
}

}  // namespace millrace::rt
