// The symbols of polynomials: counters, unknown values, and quotients and conditions made of them.
// A condition is a polynomial whose value is 0 or 1, so `1 - c` is its negation.
#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <set>
#include <string>
#include <tuple>

#include "workloads/ir/polynomial.hpp"
#include "workloads/ir/range.hpp"

namespace loopcast::dependence {

/// The values that the analysis tracks. Where one is TooComplex, the verdict is unknown.
using Poly = BasicPolynomial<Coefficients::Exact>;

using ir::Range;

struct Symbol {
  enum class Kind {
    // Leaves, which are the solver's variables.
    Unknown,
    Counter,
    Span,      ///< Runs over the elements of one wide access, such as a memset.
    Load,      ///< What the access numbered `number` read.
    Function,  ///< The same for the same `name`, `number` and operands, but otherwise unknown.
    // What the solver can work out.
    Quotient,     ///< a / number, rounded towards zero.
    Floor,        ///< a / number, rounded down.
    Wrap,         ///< a, plus 2^number if it is negative.
    Select,       ///< a ? b : c
    NonNegative,  ///< a >= 0
    And,
  };

  Kind kind = Kind::Unknown;
  std::string name;
  std::int64_t number = 0;
  std::vector<Poly> operands;
  /// The innermost loop instance in which it can change; -1 for none. Instances are numbered as
  /// they are entered, so of two on one nest the inner has the higher number.
  int home = -1;
  Range range;                     ///< That of a counter holds only inside its loop.
  int height = 0;                  ///< How deeply Selects and quotients nest in it.
  bool twin = false;               ///< It is, or is made from, a leaf's value in another iteration.
  bool is_input = false;           ///< It comes from the command line.
  std::optional<Poly> definition;  ///< An induction variable in terms of its loop's counter.

  bool is_leaf() const { return kind <= Kind::Function; }
  /// A leaf whose value the analysis does not follow.
  bool is_opaque() const { return is_leaf() && kind != Kind::Counter && kind != Kind::Span; }
};

/// Equal derived symbols get the same number, so equal values are equal polynomials.
class Symbols {
 public:
  const Symbol& operator[](int symbol) const { return table_[symbol]; }
  Symbol& operator[](int symbol) { return table_[symbol]; }
  int size() const { return static_cast<int>(table_.size()); }

  Poly fresh(Symbol::Kind kind, std::string name, int home, Range range = {});
  Poly span() { return fresh(Symbol::Kind::Span, "", std::numeric_limits<int>::max()); }
  Poly function(std::string name, std::vector<Poly> operands, std::int64_t number = 0,
                Range range = {});
  /// The leaf that stands for a product of symbols.
  int product(const Monomial& monomial);
  /// The same leaf in another iteration.
  Poly twin(int leaf);

  /// Rounded towards zero. `divisor` is positive.
  Poly quotient(const Poly& value, std::int64_t divisor);
  /// Rounded down. `divisor` is positive.
  Poly floor(const Poly& value, std::int64_t divisor);
  Poly wrap(const Poly& value, int bits);
  Poly select(const Poly& condition, const Poly& then, const Poly& otherwise);
  Poly maximum(const Poly& a, const Poly& b) { return select(at_least(a, b), a, b); }
  Poly minimum(const Poly& a, const Poly& b) { return select(at_least(a, b), b, a); }

  Poly at_least(const Poly& a, const Poly& b);
  Poly equal(const Poly& a, const Poly& b) { return both(at_least(a, b), at_least(b, a)); }
  /// 0 <= value < extent
  Poly within(const Poly& value, const Poly& extent);
  Poly both(const Poly& a, const Poly& b);
  Poly all(std::initializer_list<Poly> conditions);
  Poly either(const Poly& a, const Poly& b);
  /// value != 0
  Poly truth(const Poly& value);
  /// The two operands, if the symbol is the minimum of two values; or with `greatest`, the maximum.
  std::optional<std::pair<Poly, Poly>> extremum(int symbol, bool greatest);

  /// Whether `b` is `a` or one of the conditions that `a` was built up from.
  bool plainly_implies(Poly a, const Poly& b) const;

  int home(const Poly& value) const { return highest(value, &Symbol::home, -1); }
  int height(const Poly& value) const { return highest(value, &Symbol::height, 0); }
  Range range(const Poly& value) const;
  /// With `deep`, those of the operands of Functions too.
  std::set<int> leaves(const Poly& value, bool deep = false);
  bool any_leaf(const Poly& value, const std::function<bool(const Symbol&)>& test,
                bool deep = false);
  /// Whether it hangs on a value that the analysis does not follow.
  bool is_opaque(const Poly& value) { return any_leaf(value, &Symbol::is_opaque); }

  /// `symbol` with other operands.
  Poly rebuild(const Symbol& symbol, std::vector<Poly> operands);

 private:
  Poly intern(Symbol symbol);
  int highest(const Poly& value, int Symbol::* measure, int least) const;
  std::optional<Poly> rounded_quotient(const Poly& condition, const Poly& then,
                                       const Poly& otherwise);

  std::deque<Symbol> table_;
  std::map<std::tuple<Symbol::Kind, std::string, std::int64_t, std::vector<Poly>>, int> interned_;
  std::map<int, Poly> twins_;
};

/// Replaces symbols throughout polynomials, and remembers the results.
class Substitution {
 public:
  /// Returns a symbol's replacement, or nothing to replace only inside its operands.
  using Rule = std::function<std::optional<Poly>(int symbol)>;

  Substitution(Symbols& symbols, Rule rule) : symbols_(symbols), rule_(std::move(rule)) {}
  /// Replaces just these symbols.
  Substitution(Symbols& symbols, std::map<int, Poly> values)
      : symbols_(symbols), done_(std::move(values)) {}
  Poly operator()(const Poly& value);

 private:
  const Poly& replacement(int symbol);

  Symbols& symbols_;
  Rule rule_ = [](int) { return std::nullopt; };
  std::map<int, Poly> done_;
};

/// Moves a value to another iteration of the loop instance `loop`.
Substitution other_iteration(Symbols& symbols, int loop);

}  // namespace loopcast::dependence
