# A process whose rules are known is solved by Bellman's equation.
#
# The best value of a state is that of its best action: the expected reward, plus the discounted
# best value of where it leads. Value iteration starts from 0 and applies this rule to all states,
# again and again. Each sweep shrinks the greatest error by the discount at least, so it converges,
# and the policy that is greedy for the limit is the best from every state at once.

import "grid_world.ml"

let best = value_iteration(world)
print(format("The best policy keeps its distance, and has the value {:.3f}:", value(best, world)))
show(best)

let V = best.fit.values
let errors = [max(abs(max(h.q, axis = 2) - V)) for h in iterates(value_iteration, world)]
print(table([
  {sweep: k, "greatest error": errors[k], bound: 0.95^k * max(abs(V))} for k in [1, 10, 20, 40]
], digits = 2))

let by_turns = policy_iteration(world)
print("Policy iteration, which evaluates exactly, needs", by_turns.fit.iterations, "turns.")

fn worth(s) = if s in Cell and not s in ends { V[index(Cell, s)] } else { nan }
plot([[worth((row, column)) for column in 1..7] for row in 1..4],
  title = "The best value of each cell")

for k in 2..40 { assert(errors[k] <= 0.95 * errors[k - 1]) }
assert_close(by_turns.fit.values, V, 1e-8)
for s in Cell { assert(value(best, world, s) >= value(shortest, world, s) - 1e-9) }
