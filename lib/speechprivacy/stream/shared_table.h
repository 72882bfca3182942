#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

namespace speechprivacy {

// One `Table(size)` for all streams, so that it stays in the cache when they take turns.
template <class Table>
std::shared_ptr<const Table> shared_table(std::size_t size) {
  static std::mutex mutex;
  // Never destroyed, since a host may exit while one of its threads starts a stream.
  static auto& tables = *new std::map<std::size_t, std::weak_ptr<const Table>>;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Table> table = tables[size].lock();
  if (!table) {
    tables[size] = table = std::make_shared<const Table>(size);
  }
  return table;
}

}  // namespace speechprivacy
