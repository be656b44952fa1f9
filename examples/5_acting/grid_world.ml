# A Markov decision process: states, actions, a random step with a reward, and a discount.
#
# A robot on a slippery floor must get from S to the goal G, which pays 1, and keep out of the pits
# O, which cost 1. Where it lands depends only on where it is and what it does. A policy maps states
# to actions, and its value is the expected sum of its rewards, each discounted by 0.95 a step.

let plan = [
  ".......",
  ".##.#..",
  ".......",
  "SOOOOOG",
]
let moves = {"↑": [-1, 0], "→": [0, 1], "↓": [1, 0], "←": [0, -1]}
fn tile(s) = plan[s[1]][s[2]]

domain Cell = set([s for s in (1..4) * (1..7) if tile(s) != "#"])
labels Action = set(fields(moves))

distribution Step(s, a) {
  slips ~ bernoulli(0.2)
  anywhere ~ uniform(Action)
  let move = moves[if slips == 1 { anywhere } else { a }]
  let target = (s[1] + move[1], s[2] + move[2])
  let next = if target in Cell { target } else { s }
  (next, (tile(next) == "G") - (tile(next) == "O"))
}

let ends = [s for s in Cell if tile(s) in {"G", "O"}]
let world = mdp(Cell, Action, Step, discount = 0.95, start = (4, 1), terminal = ends)

fn show(policy) {
  fn sign_at(s) = if s in Cell and not s in ends { policy(s) } else { tile(s) }
  for row in 1..4 { print("   ", join([sign_at((row, column)) for column in 1..7], " ")) }
}

# Up from S, along row 3, and down to G. From the rows above, it goes down where it can.
fn shortest(s) {
  let (row, column) = s
  let descends = column == 7 or (row < 3 and (row + 1, column) in Cell)
  if row == 4 { "↑" } else if descends { "↓" } else { "→" }
}
print(format("The shortest way runs along the pits. From the bottom left it has the value {:.3f}:",
  value(shortest, world)))
show(shortest)

# A step goes as meant with probability 0.8 + 0.2 / 4. Values obey Bellman's equation.
assert_close(probability(Step((3, 6), "→"), fn(z) = z[1] == (3, 7)), 0.85)
fn worth(z) = z[2] + 0.95 * value(shortest, world, z[1])
assert_close(value(shortest, world), expectation(Step((4, 1), "↑"), worth))
