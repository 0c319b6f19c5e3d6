#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_CIRCUIT_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_CIRCUIT_H

#include "polyhedral/Affine/Condition.h"
#include "polyhedral/Analysis/Ranges.h"

#include <map>
#include <set>

namespace polyperfect::poly {

/// The comparators and adders that tests are made of. A constraint compares the
/// sum of its positive terms with that of its negative ones, each as wide as
/// its values. Equal parts have one number, so that they count once, and so
/// have the parts of a constraint and of its complement.
///
/// Area is in look-up tables of four inputs, as Yosys maps to an iCE40.
class Circuit {
public:
  using Parts = std::set<unsigned>;

  /// `ranges` must have entered the loops around the tests.
  explicit Circuit(const Ranges &ranges) : ranges(ranges) {}

  /// These add to `parts` what computes their first argument.
  void build(const Constraint &constraint, Parts &parts);
  void build(const Expr &value, Parts &parts);

  unsigned getArea(unsigned part) const { return areas[part]; }
  unsigned getArea(const Parts &parts) const;

private:
  enum class Kind : uint8_t { Adder, Divider, Equality, Order };

  unsigned findWidth(const Expr &value) const;
  void buildTerm(const Expr::Term &term, Parts &parts);
  void addPart(Kind kind, const Expr &identity, unsigned area, Parts &parts);

  const Ranges &ranges;
  std::map<std::pair<Kind, Expr>, unsigned> numbers;
  std::vector<unsigned> areas;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_CIRCUIT_H
