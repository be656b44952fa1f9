# Association rules.

## The rules "baskets that hold all of `given` hold `then` too", as records {given, then, support,
## confidence, lift}, the most confident first. A rule's support is the share of baskets that hold
## all its items, its confidence that share among those that hold `given`, and its lift the
## confidence over the share that hold `then`. Both thresholds are inclusive. A rule has at most
## `longest` items.
##     let baskets = [["tea", "milk"], ["tea", "milk", "jam"], ["jam"]]
##     association_rules(baskets, support = 0.5, confidence = 0.9)
fn association_rules(baskets, support, confidence, longest = inf) {
  if not (0 < support <= 1 and 0 <= confidence <= 1) {
    error("association_rules: support must be above 0 and at most 1, and confidence from 0 to 1")
  }
  if len(baskets) == 0 { return [] }
  let contents = [unique(basket) for basket in baskets]
  let items = set(sort(unique([item for basket in contents for item in basket])))
  let m = len(baskets)
  # Each threshold gives way by less than one basket, so that rounding cannot lose a rule on it.
  let least = max(1, ceil(support * m - 1e-9))
  let rows = [i for i in 1..m for item in contents[i]]
  let held = [index(items, item) for basket in contents for item in basket]
  let found = _frequent_sets([], rows, held, least, longest)
  let known = set([members for (members, _) in found])
  fn count(members) = found[index(known, members)][2]

  var rules = []
  for (members, both) in found {
    for then in if len(members) > 1 { members } else { [] } {
      let given = members[members != then]
      if both < confidence * count(given) - 1e-9 { continue }
      let sure = both / count(given)
      rules = push(rules, {given: [items[i] for i in given], then: items[then], support: both / m,
        confidence: sure, lift: sure * m / count([then])})
    }
  }
  sort(rules, by = fn(rule) = -rule.confidence)
}

# Each frequent set that adds later items to `chosen`, with its count (Zaki's Eclat). The baskets
# that hold `chosen` are numbered from 1 in `rows`, beside each later item that they hold.
fn _frequent_sets(chosen, rows, items, least, longest) {
  if len(items) == 0 or len(chosen) >= longest { return [] }
  let counts = _tally(items, max(items))
  let frequent = counts[items] >= least
  let (rows, items) = (rows[frequent], items[frequent])
  var found = []
  for item in vector(1..len(counts))[counts >= least] {
    let members = push(chosen, item)
    var places = zeros(rows[len(rows)])
    places[rows[items == item]] = vector(1..counts[item])
    let inside = places[rows] > 0 and items > item
    found = push(found, (members, counts[item]))
    for more in _frequent_sets(members, places[rows[inside]], items[inside], least, longest) {
      found = push(found, more)
    }
    if len(found) > 200_000 {
      error("association_rules: more than 200,000 sets of items are frequent" +
        "\nnote: raise `support`, or lower `longest`")
    }
  }
  found
}
