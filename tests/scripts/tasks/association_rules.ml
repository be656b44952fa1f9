print(text(association_rules([["tea", "milk"], ["tea", "milk", "jam"], ["jam", "milk"], []], support = 0.5, confidence = 1)))
print(association_rules([], 0.5, 0.5), association_rules([["a"], ["b"]], 0.5, 0))

# The rules are those that counting every set of items gives.
let baskets = [vector(1..6)[draw(uniform(0, 1), 6) < 0.55] for i in 1..40]
fn share(items) = mean([all([item in basket for item in items]) for basket in baskets])
let subsets = [vector(1..6)[bits == 1] for bits in {0, 1}^6 if sum(bits) > 0]
let counted = [(given, then) for given in subsets for then in 1..6
  if not then in given and share(push(given, then)) >= 0.1 and share(push(given, then)) >= 0.6 * share(given) - 1e-12]
let rules = association_rules(baskets, support = 0.1, confidence = 0.6)
print(len(rules) > 5, same(sort([text((r.given, r.then)) for r in rules]), sort(map(text, counted))))
assert_close([r.lift for r in rules], [share(push(r.given, r.then)) / share(r.given) / share([r.then]) for r in rules])
print(max([len(r.given) for r in association_rules(baskets, 0.1, 0.6, longest = 2)]))
