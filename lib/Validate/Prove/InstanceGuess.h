// Guesses which instance of one side corresponds to which of the other. No
// guess is trusted: a wrong one only makes the proof fail.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_INSTANCEGUESS_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_INSTANCEGUESS_H

#include "Validate/Lift/Program.h"

#include <array>

namespace polyperfect::validate {

enum class Guess : uint8_t {
  /// The outer induction variables are equal, as after sinking.
  SameVariables,
  /// The n-th iteration of each loop that varies is the n-th on the other side,
  /// as after concatenating, shifting or normalizing loops.
  SameRanks,
};

inline constexpr std::array<Guess, 2> kGuesses = {Guess::SameVariables,
                                                  Guess::SameRanks};

struct Correspondence {
  /// { Before -> After }, within the two domains.
  isl::map instances;
  bool isOneToOne;
};

/// The memref of the access `old` that stands for that of `now`: its own, or
/// the buffer that it is a view of. Null if neither has the right type.
mlir::Value getComparedMemRef(const Statement &old, const Statement &now);

/// { Before -> After }: two accesses name the same element of that memref.
std::optional<isl::map> findSameSubscripts(const Statement &old,
                                           const Statement &now);

/// Remembers its answers, since the statements of a block share their domain.
class InstanceGuesser {
public:
  InstanceGuesser(Program &before, Program &after)
      : context(before.context), before(before), after(after) {}

  /// `to` are instances at `site`.
  const Correspondence &guess(Guess guess, const isl::set &from,
                              const Site &site, const isl::set &to);

  /// Relates the instances that access the same cells and use the same indices,
  /// in the statements and in what computes their operands. Those that this
  /// does not tell apart are related in order. That undoes interchange, skewing
  /// and tiling.
  Correspondence guessByAccesses(const Runs &old, const Runs &now);

private:
  isl::map findRanks(const isl::set &domain, unsigned kept) const;
  const isl::map &getRanks(const isl::set &domain, const Site *site);
  std::array<isl::map, 2> findSignatures(const Statement &old,
                                         const Statement &now);
  isl::map rankWithin(const isl::map &signature) const;

  const poly::IslContext &context;
  Program &before, &after;
  /// Keeps the sets alive whose addresses are keys.
  std::vector<isl::set> keys;
  std::map<isl_set *, isl::map> ranks;
  std::map<std::tuple<Guess, isl_set *, isl_set *>, Correspondence> guesses;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_INSTANCEGUESS_H
