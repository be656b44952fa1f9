# Staying pays 1 in A and 2 in B, and switching 0. The optimum is 18 and 20, and from 0 the rule of
# Puterman stops at a tolerance of 0.01 after 79 sweeps.
fn step(s, a) = if a == "switch" { (if s == "A" { "B" } else { "A" }, 0) } else { (s, if s == "A" { 1 } else { 2 }) }
let M = mdp({"A", "B"}, {"stay", "switch"}, step, discount = 0.9, start = "A")
let rough = value_iteration(M, tolerance = 0.01)
print(rough.fit.iterations, format("{:.6f}", rough.fit.values[1]), predict(rough, ["A", "B"]))
assert_close(policy_iteration(M).fit.values, [18, 20])
assert_close([value(fn(s) = "stay", M), value(rough, M, "B")], [10, 20])
print(text(rollout(rough, M, 2)), len(rollout(rough, M)))
print(predict(q_learning(M, steps = 5000), ["A", "B"]), predict(reinforce(Greedy(M.states, M.actions), M, 300), ["A", "B"]))

# A gambler with 1 of the 4 coins that he wants, and a chance of 0.4, stakes all: 0.4^2.
distribution Bet(coins, stake) {
  wins ~ bernoulli(0.4)
  let bet = min([stake, coins, 4 - coins])
  let next = coins + bet * (2 * wins - 1)
  (next, next == 4)
}
let gamble = mdp(0..4, 1..2, Bet, discount = 1, start = 1, terminal = [0, 4])
for policy in [value_iteration(gamble), policy_iteration(gamble), q_learning(gamble, 50000)] {
  assert_close([value(policy, gamble, coins) for coins in 0..4], [0, 0.16, 0.4, 0.64, 0])
}

# A random reward counts by its mean.
distribution Arm(s, a) { pay ~ normal(a, 3); (s, pay) }
assert_close(value_iteration(mdp({1}, {1, 2}, Arm, discount = 0.5)).fit.values, [4], 1e-6)

# A corridor too long for a dense solve: the far end is 1499 steps from the goal.
let corridor = mdp(1..1500, {1}, fn(s, a) = (s + 1, -1), discount = 0.999, terminal = [1500])
assert_close(value(fn(s) = 1, corridor, 1), -(1 - 0.999^1499) / 0.001)

for f in [
  fn() = mdp(1..2, {1}, fn(s, a) = (s + 1, 0), 0.9),
  fn() = mdp(1..2, {1}, fn(s, a) = (s, 0), 1),
  fn() = value(fn(s) = 1, mdp(1..2, {1}, fn(s, a) = (s, 1), 1, terminal = [2])),
  fn() = value(fn(s) = "jump", M),
] { print(attempt(f).error) }
