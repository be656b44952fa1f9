# Vertex 4 is listed before the vertex 3 that feeds it: 3 = relu(x1 - x2), 4 = relu(2 * v3 + 1).
let G = Graph(2, [(3, 4), (0, 4), (1, 3), (2, 3)], [4, 3, 1], relu)
let h = G[[2, 1, 1, -1]]
print(h([5, 2]), predict(h, [[5, 2], [2, 5]]))
print(gradient(h, squared, examples([[5, 2]], [[0, 3, 5]])))

# Two vertices that feed each other, updated at once: (1, 0), then (1, 2), then (7, 2).
let edges = [(1, 2), (3, 2), (2, 3)]
print([Graph(1, edges, [2, 3], identity, steps = n)[[1, 3, 2]]([1]) for n in 1..3])
print(Graph(1, [(1, 2)], [2], sign)[[2]]([-3]), Graph(1, [(1, 2)], [2], tanh, labels = {"a", "b"})[[2]]([3]))
print(Graph(1, [(1, 3)], [2, 3], sigmoid)[[0]]([1]))

for f in [fn() = Graph(1, edges, [2], identity), fn() = Graph(2, [(3, 1)], [3], relu), fn() = Graph(1, edges, [9], relu)] {
  print(attempt(f).error)
}
