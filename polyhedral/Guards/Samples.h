#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_SAMPLES_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_SAMPLES_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

#include <bitset>

namespace polyperfect::poly {

/// The most blocks that are searched together.
inline constexpr size_t kMaxSampledBlocks = 12;

/// Thrown by a search that gives up.
struct SearchTooLarge {};

/// Runs a search, which must leave what it improves right at each step. Returns
/// false if it gave up, overflowed or spent the budget of `prover`.
bool trySearch(Prover &prover, const std::function<void()> &search);

/// Some points of a hull, which stand in for all of it while the guards of a
/// few blocks are searched. A guard that is right on them is then proved for
/// all sizes, or yields a further point.
class Samples {
public:
  /// A subset of them.
  using Points = std::bitset<256>;

  /// Takes the first points where `within` holds, as it must wherever one of
  /// `blocks` is required. `perfect` must have its `guardLog.hull`.
  Samples(const PerfectNest &perfect, const std::vector<unsigned> &blocks,
          Condition within, Prover &prover);

  /// Those that must run somewhere. The functions below take positions in it.
  const std::vector<unsigned> &getBlocks() const { return blocks; }

  size_t size() const { return points.size(); }
  Points getAll() const { return ~Points() >> (Points().size() - size()); }
  const Points &getRequired(size_t position) const {
    return required[position];
  }
  const Points &getAllowed(size_t position) const { return allowed[position]; }
  Points select(const Clause &test) const;

  /// Whether `guard` is right for a block. If not, adds a point that shows it.
  bool verify(size_t position, const Condition &guard);

  /// Adds a point for each further combination of required and allowed blocks,
  /// as far as a bounded number of questions finds them.
  void addCombinations();

private:
  Witness complete(Witness point) const;
  void add(Witness point);
  bool isNewCombination(const Witness &point) const;
  void split(const Condition &region, const Witness &point,
             const std::vector<Clause> &clauses, size_t next,
             unsigned &questionsLeft);

  const PerfectNest &perfect;
  Condition within;
  Prover &prover;
  std::vector<unsigned> blocks;
  std::vector<Witness> points;
  std::vector<Points> required, allowed;
  /// For each block, the last guard that was proved.
  std::vector<std::optional<Condition>> proved;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_SAMPLES_H
