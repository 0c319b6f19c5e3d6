// Guesses which instance of one side corresponds to which of the other. No
// guess is trusted: a wrong one only makes the proof fail.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_INSTANCEGUESS_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_INSTANCEGUESS_H

#include "Validate/Lift/IndexReader.h"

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

/// Remembers its answers, since the statements of a block share their domain.
class InstanceGuesser {
public:
  InstanceGuesser(const poly::IslContext &context, const IndexReader &reader)
      : context(context), reader(reader) {}

  const Correspondence &guess(Guess guess, const isl::set &before,
                              const isl::set &after);

private:
  const isl::map &getRanks(const isl::set &domain);

  const poly::IslContext &context;
  const IndexReader &reader;
  /// Keeps the sets alive whose addresses are keys.
  std::vector<isl::set> keys;
  std::map<isl_set *, isl::map> ranks;
  std::map<std::tuple<Guess, isl_set *, isl_set *>, Correspondence> guesses;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_INSTANCEGUESS_H
