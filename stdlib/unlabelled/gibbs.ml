# Gibbs models: distributions of lists, given by the energies of small groups of their items.
#
# A model holds each factor as its positions and the table of its energies, the last position
# varying fastest. Inside, a state is the position of each item in its set.

## The distribution of lists x, with x[i] in the finite set sets[i], whose probability is in
## proportion to exp(-(the sum of the energies)). A factor is a pair (positions, f), and f gives the
## energy of the list of the values at those positions; inf forbids them. D.method is "exact" for up
## to 2^22 states, with D.log_partition. Beyond that it is "sampled": eight chains of Gibbs sampling
## each run for `sweeps` before they count, and what is found from them carries no guarantee.
##     let pair = gibbs([{-1, 1}, {-1, 1}], [([1, 2], fn(s) = -s[1] * s[2])])
##     probability(pair, fn(s) = s[1] == s[2])
fn gibbs(sets, factors, sweeps = 200) {
  let sets = [if kind(X) == "list" { set(X) } else { X } for X in sets]
  let sizes = [size(X) for X in sets]
  if len(sets) == 0 or not all(0 < sizes < inf) {
    error("gibbs: sets must list finite sets that have members")
  }
  _at_least_one("gibbs: sweeps", sweeps)
  let tables = [_energy_table(sets, factor) for factor in factors]
  let model = {sets: sets, sizes: sizes, factors: factors, sweeps: sweeps, tables: tables}
  if prod(sizes) > 2^22 { _sampled_gibbs(model) } else { _exact_gibbs(model) }
}

fn _exact_gibbs(model) {
  let energies = _all_energies(model)
  if min(energies) == inf { error("gibbs: every state is forbidden") }
  let log_partition = logsumexp(-energies)
  let shares = exp(-energies - log_partition)
  let exact = with(model, method = "exact", shares = shares, log_partition = log_partition)
  _distribution("gibbs", _exact_gibbs_law, exact, ("exact", len(model.sets)))
}

fn _energy_table(sets, factor) {
  let (positions, energy) = factor
  let usable = unique([i for i in positions if i in 1..len(sets)])
  if len(positions) == 0 or len(usable) < len(positions) {
    error(format("gibbs: a factor needs different positions from 1 to {}, not {}", len(sets),
      positions))
  }
  if prod([size(sets[i]) for i in positions]) > 2^20 {
    error(format("gibbs: the factor at {} has more than 2^20 cases", positions))
  }
  var cases = [{values: []}]
  for i in positions {
    cases = [{values: push(case.values, value)} for case in cases for value in sets[i]]
  }
  let table = [energy(case.values) for case in cases]
  if not (_is_array(table) and len(shape(table)) == 1 and all(table > -inf)) {
    error(format("gibbs: the factor at {} must give one number for each case, and not nan or -inf",
      positions))
  }
  ([i + 0 for i in positions], table + 0)
}

# The energy of every state in order. Each factor is added as soon as its last item has its turn.
fn _all_energies(model) {
  var energies = [0]
  for last in 1..len(model.sizes) {
    energies = flatten(_column(energies) + zeros(model.sizes[last]))
    for (positions, table) in model.tables {
      if max(positions) != last { continue }
      var cases = 0
      let states = vector(0..len(energies) - 1)
      for i in positions {
        cases = cases * model.sizes[i] + _item_position(model.sizes[1..last], i, states)
      }
      energies += table[cases + 1]
    }
  }
  energies
}

# The position from 0 of item i in the state with this number from 0.
fn _item_position(sizes, i, number) = floor(number / prod(sizes[i + 1..len(sizes)])) % sizes[i]

fn _energy(D, x) = sum([energy(x[positions]) for (positions, energy) in D.factors])

fn _items_of(D, state) = [D.sets[i][state[i]] for i in 1..len(D.sets)]

fn _numbered_state(D, number) = _items_of(D, [_item_position(D.sizes, i, number - 1) + 1 for i in 1..len(D.sets)])

let _exact_gibbs_law = {
  draw: fn(D) = _numbered_state(D, _pick(D.shares)),
  log_density: fn(D, x) {
    if len(x) != len(D.sets) {
      error(format("log_density: an outcome has {} items, not {}", len(D.sets), len(x)))
    }
    if not all([x[i] in D.sets[i] for i in 1..len(x)]) { return -inf }
    -_energy(D, x) - D.log_partition
  },
}

# Eight chains, each a matrix of `kept` states that lie so many sweeps apart.
fn _run_chains(model, kept, apart) {
  let coldness = ones(model.sweeps + kept * apart)
  repeat(8, fn() = _gibbs_chain(model.sizes, model.tables, coldness, kept, apart))
}

fn _sampled_gibbs(model) {
  let kept = clamp(floor(2^19 / len(model.sets)), 25, 2500)
  let chains = _run_chains(model, kept, ceil(model.sweeps / kept))
  let sampled = with(model, method = "sampled", chains = chains)
  _distribution("gibbs", _sampled_gibbs_law, sampled, ("sampled", len(model.sets)))
}

let _sampled_gibbs_law = {
  draw: fn(D) = _items_of(D, _gibbs_chain(D.sizes, D.tables, ones(D.sweeps + 1), 1, 1)[1]),
  draws: fn(D, m) {
    let chains = _run_chains(D, ceil(m / 8), 10)
    [_items_of(D, chains[i % 8 + 1, floor(i / 8) + 1]) for i in 0..m - 1]
  },
  estimate: fn(D, f) {
    fn mean_along(chain) = mean([f(_items_of(D, state)) for state in chain], axis = 1)
    _across_chains(map(mean_along, D.chains))
  },
}

# States of one chain are alike, so the error is taken from how the chains differ.
fn _across_chains(means) {
  let standard_error = max(std(means, axis = 1)) / sqrt(len(means) - 1)
  {value: mean(means, axis = 1), error: 3 * standard_error, method: "monte-carlo"}
}

fn _is_gibbs(D) = _law(D) == _exact_gibbs_law or _law(D) == _sampled_gibbs_law

fn _gibbs_model(name, D) {
  if kind(D) != "distribution" or not _is_gibbs(D) {
    error(name + ": D must be a distribution that `gibbs` made")
  }
  D
}

## The distribution of item i of the outcomes of D, such as a Gibbs model or a distribution of pairs.
##     expectation(marginal(gibbs([{0, 1}], [([1], fn(s) = s[1])]), 1))
fn marginal(D, i) {
  if not _is_gibbs(D) { return pushforward(D, fn(z) = z[i]) }
  let (X, k) = (D.sets[i], D.sizes[i])
  if D.method == "exact" {
    let (before, after) = (prod(D.sizes[1..i - 1]), prod(D.sizes[i + 1..len(D.sizes)]))
    let grouped = reshape(D.shares, [before, k, after])
    return categorical(sum(sum(grouped, axis = 3), axis = 1), X)
  }
  let shares = [_tally(chain, k) / len(chain) for chain in D.chains[:, :, i]]
  let found = {method: "sampled", weights: mean(shares, axis = 1), values: vector(X),
    shares: shares}
  _distribution("marginal", _sampled_marginal_law, found, ("sampled", X))
}

let _sampled_marginal_law = with(_categorical_law,
  estimate = fn(D, f) = _across_chains(D.shares @ [f(value) for value in D.values]))

## A Gibbs model given that the items at these positions have these values.
##     observe(gibbs([{-1, 1}, {-1, 1}], [([1, 2], fn(s) = -s[1] * s[2])]), [1], [1])
fn observe(D, positions, values) {
  var sets = _gibbs_model("observe", D).sets
  if len(positions) != len(values) {
    error(format("observe: there are {} positions and {} values", len(positions), len(values)))
  }
  for (i, value) in zip(vector(positions), values) { sets[i] = {sets[i][index(sets[i], value)]} }
  gibbs(sets, D.factors, D.sweeps)
}

## The likeliest outcome of a Gibbs model, or of any distribution with finitely many. Where
## D.method is "sampled" it is the best that simulated annealing finds.
##     most_likely(gibbs([{0, 1}, {0, 1}], [([1, 2], fn(s) = s[1] - s[2])]))
fn most_likely(D) {
  if _law(D) == _exact_gibbs_law { return _numbered_state(D, argmax(D.shares)) }
  if _law(D) != _sampled_gibbs_law {
    let rows = outcomes(D)
    return rows[argmax([mass for (_, mass) in rows])][1]
  }
  let coldness = concat(2^linspace(-2, 5, 3 * D.sweeps), 1e9 * ones(10))
  let found = repeat(8, fn() = _items_of(D, _gibbs_chain(D.sizes, D.tables, coldness, 1, 1)[1]))
  found[argmin([_energy(D, x) for x in found])]
}
