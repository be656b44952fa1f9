# A network is a directed graph with a weight on each edge.
#
# Each vertex applies the activation to the weighted sum of the vertices that point to it. The graph
# and the activation fix a class, and the weights pick a member. Layers are only a convenient kind
# of graph. Here the inputs also skip to the output, so one hidden vertex is enough for "exclusive
# or", which no single vertex computes.
#
#     1 ───────────╮       Vertices 1 and 2 are the inputs, and 4 is the output.
#       ╲          ▼       Vertex 0 is the constant 1, and points to 3 and 4.
#        3 ──────▶ 4
#       ╱          ▲
#     2 ───────────╯

let edges = [(0, 3), (1, 3), (2, 3), (0, 4), (1, 4), (2, 4), (3, 4)]
let weights = [-1.5, 1, 1, -0.5, 1, 1, -2]    # 3 is "and"; 4 is "or", unless 3 fires
let built = Graph(2, edges, outputs = [3, 4], activation = threshold)[weights]

# A smooth activation has a gradient, so the weights can be learned.
let xor = examples([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
let learned = erm(Graph(2, edges, [4], tanh, labels = {0, 1}), cross_entropy, xor, l2 = 0.0001,
  restarts = 20)
let alone = erm(Linear, zero_one, xor)

print(table([
  {input: x, "exclusive or": y, "vertex 3": built(x)[1], "vertex 4": built(x)[2],
    "learned weights": learned(x), "best single vertex": alone(x)}
  for (x, y) in xor
]))
plot(xor, learned, x_range = [-0.5, 1.5], y_range = [-0.5, 1.5],
  title = "Exclusive or, learned on the graph")

for (x, y) in xor { assert(built(x)[2] == y and learned(x) == y) }
assert(risk(alone, zero_one, xor) >= 1 / 4)
