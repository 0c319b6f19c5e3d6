#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_FINGERPRINT_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_FINGERPRINT_H

#include "polyhedral/Affine/Condition.h"

#include <optional>

namespace polyperfect::poly {

/// A key for caches: two sequences of values of the same types give the same
/// bytes exactly if they are equal.
class Fingerprint {
public:
  Fingerprint &operator<<(int64_t number);
  Fingerprint &operator<<(const Expr &expr);
  Fingerprint &operator<<(const Constraint &constraint);
  Fingerprint &operator<<(const Clause &clause);
  Fingerprint &operator<<(const Condition &condition);

  Fingerprint &operator<<(std::string_view text) {
    (*this << int64_t(text.size())).bytes += text;
    return *this;
  }
  template <typename T, typename = std::enable_if_t<std::is_enum_v<T>>>
  Fingerprint &operator<<(T choice) {
    return *this << int64_t(choice);
  }
  template <typename T>
  Fingerprint &operator<<(const std::vector<T> &items) {
    *this << int64_t(items.size());
    for (const T &item : items)
      *this << item;
    return *this;
  }
  template <typename T>
  Fingerprint &operator<<(const std::optional<T> &item) {
    return item ? *this << 1 << *item : *this << 0;
  }

  std::string bytes;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_FINGERPRINT_H
