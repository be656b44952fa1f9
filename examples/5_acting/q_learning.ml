# A process whose rules are unknown is learned by acting in it.
#
# Q-learning keeps a table of what each action is worth in each state. After every step it moves one
# entry towards the reward plus the discounted best entry of the next state: Bellman's update, with
# one random outcome in place of the expectation. It must keep trying all actions, and its rates
# must shrink as Robbins and Monro ask. Then the table converges to the true worths.

import "grid_world.ml"

let policies = iterates(q_learning(steps = 60_000), world)    # one after each episode
let learned = policies[len(policies)]
let optimum = value(value_iteration(world), world)

print(format("After {} episodes the learned policy has the value {:.3f}; the best has {:.3f}.",
  len(policies), value(learned, world), optimum))
show(learned)

let episodes = unique(round(len(policies)^linspace(0, 1, 60)))
let rows = [{episodes: k, learned: value(policies[k], world), best: optimum} for k in episodes]
plot(rows, log = "x", title = "The value of the greedy policy, as experience grows")

assert(optimum - 0.05 < value(learned, world) <= optimum + 1e-9)
assert(value(policies[1], world) < optimum - 0.1)
