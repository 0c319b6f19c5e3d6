#ifndef POLYPERFECT_POLYHEDRAL_FINGERPRINT_H
#define POLYPERFECT_POLYHEDRAL_FINGERPRINT_H

#include "polyhedral/Nest.h"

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
  Fingerprint &operator<<(const Loop &loop);
  Fingerprint &operator<<(const Storage &storage);
  Fingerprint &operator<<(const Access &access);
  Fingerprint &operator<<(const Action &action);
  Fingerprint &operator<<(const Node &node);
  Fingerprint &operator<<(const Nest &nest);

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

#endif // POLYPERFECT_POLYHEDRAL_FINGERPRINT_H
