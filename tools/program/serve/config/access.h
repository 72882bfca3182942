#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "serve/config/config.h"

namespace speechprivacy::serve {

inline constexpr const char* kRealm = "speechprivacy";

inline const Account* find_account(const std::vector<Account>& accounts, const std::string& user) {
  const auto found = std::ranges::find_if(
      accounts, [&](const Account& account) { return account.login.user == user; });
  return found != accounts.end() ? &*found : nullptr;
}

// The one rule for RTSP and HTTP. `user` has logged in, unless there are no accounts.
inline bool may_watch(const std::vector<Account>& accounts, const std::string& user,
                      const std::string& camera) {
  const Account* account = find_account(accounts, user);
  if (account == nullptr) {
    return accounts.empty();
  }
  return !account->cameras || std::ranges::contains(*account->cameras, camera);
}

}  // namespace speechprivacy::serve
