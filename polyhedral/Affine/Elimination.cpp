#include "polyhedral/Affine/Elimination.h"

#include <algorithm>
#include <numeric>

using namespace polyperfect::poly;

/// The rows may grow by this many.
static constexpr size_t kMaxNewRows = 128;
/// How many values are tried for one variable, and how many may fail in all.
static constexpr int64_t kMaxValuesTried = 16;
static constexpr unsigned kMaxDeadEnds = 256;

namespace {

class Eliminator {
public:
  Eliminator(LinearSystem &system, Elimination &result)
      : width(system.width), equalities(system.equalities),
        rows(system.inequalities), values(result.values), work(result.work) {}

  Feasibility run() {
    work += equalities.size() + rows.size();
    if (!solveEqualities() || !normalizeRows())
      return Feasibility::Empty;
    size_t maxSize = rows.size() + kMaxNewRows * width;
    bounds.reserve(2 * rows.size());
    steps.reserve(width);
    while (!rows.empty()) {
      auto [column, numPairs] = chooseColumn();
      if (rows.size() + numPairs * width > maxSize)
        return Feasibility::Unknown;
      if (!eliminateColumn(column))
        return Feasibility::Empty;
    }
    values.assign(width, 0);
    values[0] = 1;
    if (!assignFrom(steps.size()))
      return Feasibility::Unknown;
    for (auto one = substitutions.rbegin(); one != substitutions.rend(); ++one)
      values[one->column] = evaluate(one->value.data());
    return Feasibility::Feasible;
  }

private:
  /// Of the coefficients; 0 if all are.
  int64_t findCommonFactor(const int64_t *row) const {
    int64_t factor = 0;
    for (size_t c = 1; c < width && factor != 1; ++c)
      if (row[c] != 0)
        factor = factor == 0 ? std::abs(row[c]) : std::gcd(factor, row[c]);
    return factor;
  }

  void divide(int64_t *row, int64_t factor) const {
    for (size_t c = 0; factor > 1 && c < width; ++c)
      row[c] = floorOf(row[c], factor);
  }

  int64_t evaluate(const int64_t *row) const {
    int64_t sum = 0;
    for (size_t c = 0; c < width; ++c)
      if (row[c] != 0)
        sum = addProduct(sum, row[c], values[c]);
    return sum;
  }

  void substitute(size_t column, std::vector<int64_t> value) {
    for (std::vector<int64_t> *matrix : {&equalities, &rows})
      for (size_t at = 0; at < matrix->size(); at += width) {
        int64_t *row = &(*matrix)[at], factor = row[column];
        row[column] = 0;
        for (size_t c = 0; factor != 0 && c < width; ++c)
          row[c] = addProduct(row[c], value[c], factor);
      }
    work += equalities.size() + rows.size();
    substitutions.push_back({column, std::move(value)});
  }

  /// Euclid's algorithm on the columns brings a coefficient down to 1, and then
  /// the equality gives that variable. Returns false on a contradiction.
  bool solveEqualities() {
    while (!equalities.empty()) {
      int64_t *row = &equalities[equalities.size() - width];
      int64_t factor = findCommonFactor(row);
      if (factor == 0 ? row[0] != 0 : row[0] % factor != 0)
        return false;
      if (factor == 0) {
        equalities.resize(equalities.size() - width);
        continue;
      }
      divide(row, factor);
      size_t column = 0;
      for (size_t c = 1; c < width; ++c)
        if (row[c] != 0 &&
            (column == 0 || std::abs(row[c]) < std::abs(row[column])))
          column = c;
      std::vector<int64_t> value(width);
      for (size_t c = 0; c < width; ++c)
        value[c] = -(row[c] / row[column]);
      value[column] = std::abs(row[column]) != 1;
      substitute(column, std::move(value));
    }
    return true;
  }

  /// Tightens the row at `at`, and moves it to `end`, which it advances, unless
  /// a row before `end` has the same coefficients or it has none. Returns false
  /// on a contradiction.
  bool keepRow(size_t at, size_t &end) {
    int64_t *row = &rows[at], factor = findCommonFactor(row);
    if (factor == 0)
      return row[0] >= 0;
    divide(row, factor);
    size_t lead = 1;
    while (row[lead] == 0)
      ++lead;
    work += width + end / width;
    for (size_t other = 0; other < end; other += width)
      if (rows[other + lead] == row[lead] &&
          std::equal(row + 1, row + width, &rows[other + 1])) {
        rows[other] = std::min(rows[other], row[0]);
        return true;
      }
    if (at != end)
      std::copy_n(row, width, &rows[end]);
    end += width;
    return true;
  }

  bool normalizeRows() {
    size_t end = 0;
    for (size_t at = 0; at < rows.size(); at += width)
      if (!keepRow(at, end))
        return false;
    rows.resize(end);
    return true;
  }

  /// The column that makes the fewest new rows, among those that lose no
  /// integer information if there are any, and the number of those rows.
  std::pair<size_t, size_t> chooseColumn() {
    std::pair<size_t, size_t> best;
    size_t leastCost = SIZE_MAX;
    for (size_t c = 1; c < width && leastCost > 0; ++c) {
      size_t numLower = 0, numUpper = 0;
      bool hasLargeLower = false, hasLargeUpper = false;
      for (size_t at = c; at < rows.size(); at += width)
        if (int64_t factor = rows[at]; factor > 0) {
          ++numLower;
          hasLargeLower |= factor > 1;
        } else if (factor < 0) {
          ++numUpper;
          hasLargeUpper |= factor < -1;
        }
      size_t numPairs = numLower * numUpper;
      size_t cost = numPairs + (hasLargeLower && hasLargeUpper) * kMaxNewRows;
      if (numLower + numUpper > 0 && cost < leastCost) {
        leastCost = cost;
        best = {c, numPairs};
      }
    }
    work += rows.size();
    return best;
  }

  /// Returns false on a contradiction.
  bool eliminateColumn(size_t column) {
    size_t first = bounds.size(), end = 0;
    for (size_t at = 0; at < rows.size(); at += width) {
      const int64_t *row = &rows[at];
      if (row[column] != 0) {
        bounds.insert(bounds.end(), row, row + width);
        continue;
      }
      if (at != end)
        std::copy_n(row, width, &rows[end]);
      end += width;
    }
    steps.push_back({column, first, bounds.size()});
    for (size_t lower = first; lower < bounds.size(); lower += width)
      for (size_t upper = first;
           bounds[lower + column] > 0 && upper < bounds.size();
           upper += width) {
        int64_t a = bounds[lower + column], b = -bounds[upper + column];
        if (b <= 0)
          continue;
        rows.resize(end + width);
        for (size_t c = 0; c < width; ++c)
          rows[end + c] = addProduct(addProduct(0, bounds[lower + c], b),
                                     bounds[upper + c], a);
        if (!keepRow(end, end))
          return false;
      }
    rows.resize(end);
    return true;
  }

  /// Gives values near 0 to the columns of the first `count` steps, the last
  /// one first.
  bool assignFrom(size_t count) {
    if (count == 0)
      return true;
    const Step &step = steps[count - 1];
    int64_t least = -INT64_MAX, greatest = INT64_MAX;
    values[step.column] = 0;
    for (size_t at = step.begin; at < step.end; at += width) {
      int64_t factor = bounds[at + step.column], rest = evaluate(&bounds[at]);
      if (factor > 0)
        least = std::max(least, -floorOf(rest, factor));
      else
        greatest = std::min(greatest, floorOf(rest, -factor));
    }
    work += step.end - step.begin;
    int64_t start = std::min(std::max<int64_t>(least, 0), greatest);
    for (int64_t k = 0; k < 2 * kMaxValuesTried && least <= greatest; ++k) {
      int64_t value = addProduct(start, (k + 1) / 2, k % 2 == 0 ? -1 : 1);
      if (value < least || value > greatest)
        continue;
      values[step.column] = value;
      if (assignFrom(count - 1))
        return true;
      if (++numDeadEnds > kMaxDeadEnds)
        break;
    }
    return false;
  }

  struct Substitution {
    size_t column;
    std::vector<int64_t> value;
  };
  /// A column that was eliminated, and where its rows are in `bounds`.
  struct Step {
    size_t column, begin, end;
  };

  size_t width;
  std::vector<int64_t> &equalities, &rows, &values;
  uint64_t &work;
  std::vector<Substitution> substitutions;
  std::vector<Step> steps;
  std::vector<int64_t> bounds;
  unsigned numDeadEnds = 0;
};

} // namespace

Elimination polyperfect::poly::eliminate(LinearSystem system) {
  Elimination result;
  try {
    result.feasibility = Eliminator(system, result).run();
  } catch (const Overflow &) {
    result.feasibility = Feasibility::Unknown;
  }
  return result;
}
