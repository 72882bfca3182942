// Built against the installed library, which throws with a C++ runtime of its own.

#include <speechprivacy/privacy_filter.h>

#include <exception>
#include <stdexcept>

int main() {
  try {
    const speechprivacy::PrivacyFilter filter({.rate_hz = 1, .channels = 1});
  } catch (const std::invalid_argument&) {
    return std::uncaught_exceptions();
  }
  return 1;
}
