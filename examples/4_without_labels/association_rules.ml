# Association rules find the items that are bought together.
#
# The rule "A, so B" has a support, the share of baskets that hold both, and a confidence, the share
# of the baskets with A that hold B. High confidence alone means little: nearly everyone buys milk,
# so nearly anything predicts it. The lift divides the confidence by the share of all baskets that
# hold B, and is 1 when A and B are independent.

distribution Basket {
  milk ~ bernoulli(0.8)
  bread ~ bernoulli(0.4)
  butter ~ bernoulli(if bread == 1 { 0.75 } else { 0.1 })
  tea ~ bernoulli(0.3)
  lemon ~ bernoulli(if tea == 1 { 0.7 } else { 0.05 })
  ["milk", "bread", "butter", "tea", "lemon"][[milk, bread, butter, tea, lemon] == 1]
}

let baskets = [draw(Basket) for _ in 1..3000]
let rules = association_rules(baskets, support = 0.1, confidence = 0.6, longest = 2)
print(table(sort(rules, by = fn(rule) = -rule.lift), digits = 2))
print("The rules for milk are confident, but with a lift of 1 they say nothing.")

fn rule(given, then) = filter(fn(r) = same(r.given, [given]) and r.then == then, rules)[1]
assert_close(rule("bread", "butter").lift, 0.75 / (0.4 * 0.75 + 0.6 * 0.1), 0.1)
assert_close(rule("tea", "lemon").lift, 0.7 / (0.3 * 0.7 + 0.7 * 0.05), 0.1)
for r in rules { assert((r.then == "milk") == (r.lift < 1.2)) }
