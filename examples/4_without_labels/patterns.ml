# Pattern theory builds patterns from generators, which are joined by bonds.
#
# Here the generators are pieces of pipe on a grid. Each offers a bond on each of its four sides,
# open or shut, and two bonds that meet should agree. The energy of a configuration counts those
# that do not, and its probability is in proportion to exp(-energy / temperature). So cooling turns
# noise into structure, and what is fixed on the boundary reaches into the interior.

# The bonds of each generator: north, east, south, west.
let bonds = {
  " ": [0, 0, 0, 0], "─": [0, 1, 0, 1], "│": [1, 0, 1, 0],
  "└": [1, 1, 0, 0], "┌": [0, 1, 1, 0], "┐": [0, 0, 1, 1], "┘": [1, 0, 0, 1],
}
let (rows, columns) = (7, 16)
let site = reshape(vector(1..rows * columns), [rows, columns])
fn joint(a, side, b, other_side) = ([a, b], fn(g) = bonds[g[1]][side] != bonds[g[2]][other_side])
let joints = concat(
  [joint(site[i, j], 2, site[i, j + 1], 4) for i in 1..rows for j in 1..columns - 1],
  [joint(site[i, j], 3, site[i + 1, j], 1) for i in 1..rows - 1 for j in 1..columns])
fn broken(pattern) = sum([disagree(pattern[pair]) for (pair, disagree) in joints])

# The boundary is empty, but for a pipe that enters on the left and one that leaves on the right.
let boundary = unique(concat(site[1], site[rows], site[:, 1], site[:, columns]))
let fixed = [if s in [site[2, 1], site[6, columns]] { "─" } else { " " } for s in boundary]

fn pipes(temperature) {
  let factors = [(pair, fn(g) = disagree(g) / temperature) for (pair, disagree) in joints]
  gibbs([fields(bonds) for _ in 1..rows * columns], factors) |> observe(boundary, fixed)
}

let (hot, cool) = (pipes(5), pipes(0.4))
let patterns = [draw(hot), draw(cool), most_likely(cool)]
fn print_columns(texts) = print(join([format("{:<22}", t) for t in texts], ""))
print_columns(["Hot", "Cool", "Frozen"])
for i in 2..rows - 1 { print_columns([join(pattern[site[i]], "") for pattern in patterns]) }
print_columns([format("{} broken bonds", broken(pattern)) for pattern in patterns])

assert(broken(patterns[1]) > 2 * broken(patterns[2]) and broken(patterns[3]) <= 2)
for pattern in patterns { assert(same(pattern[boundary], fixed)) }
