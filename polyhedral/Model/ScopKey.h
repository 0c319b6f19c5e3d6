// A scop as the key of a cache. Each member that a plan depends on must be
// here.
#ifndef POLYPERFECT_POLYHEDRAL_MODEL_SCOPKEY_H
#define POLYPERFECT_POLYHEDRAL_MODEL_SCOPKEY_H

#include "polyhedral/Affine/Fingerprint.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

Fingerprint &operator<<(Fingerprint &key, const Loop &loop);
Fingerprint &operator<<(Fingerprint &key, const Storage &storage);
Fingerprint &operator<<(Fingerprint &key, const Access &access);
Fingerprint &operator<<(Fingerprint &key, const StatementBody &body);
Fingerprint &operator<<(Fingerprint &key, const Node &node);
Fingerprint &operator<<(Fingerprint &key, const Scop &scop);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_SCOPKEY_H
